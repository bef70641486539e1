#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

#include "host/io/cell.hpp"
#include "host/io/formats.hpp"
#include "host/io/lines.hpp"
#include "host/io/row_collector.hpp"
#include "host/support/limits.hpp"
#include "host/support/tasks.hpp"
#include "host/support/text.hpp"
#include "sgdsim/error.hpp"

// A line is "LABEL [qid:N] INDEX:VALUE ... [# comment]". The label becomes the last column.
namespace sgdsim {
namespace {

std::string_view without_comment(std::string_view line) { return line.substr(0, line.find('#')); }

class Words {
 public:
  explicit Words(std::string_view line) : rest_(without_comment(line)) {}

  /// Empty at the end.
  std::string_view next() {
    const auto* const begin = std::ranges::find_if_not(rest_, is_space);
    const auto* const end = std::find_if(begin, rest_.end(), is_space);
    rest_ = {end, rest_.end()};
    return {begin, end};
  }

 private:
  std::string_view rest_;
};

struct Entry {
  std::uint64_t index;  ///< The largest value stands for any larger.
  std::string_view value;
};

std::optional<Entry> parse_entry(std::string_view word) {
  Entry entry{std::numeric_limits<std::uint64_t>::max(), {}};
  const char* const colon = std::from_chars(word.begin(), word.end(), entry.index).ptr;
  if (colon == word.begin() || colon == word.end() || *colon != ':') return std::nullopt;
  entry.value = {colon + 1, word.end()};
  return entry;
}

/// The word after the label and any query number.
std::string_view first_entry(Words& words) {
  const std::string_view word = words.next();
  return word.starts_with("qid:") ? words.next() : word;
}

/// Whole lines, for one thread to read.
struct Stretch {
  std::string_view text;
  std::uint64_t lines = 0;
  Index rows = 0;
  std::uint64_t first_index = 1;
  std::uint64_t last_index = 0;
  std::uint64_t lines_above = 0;
  Index rows_above = 0;
};

std::vector<Stretch> cut_up(std::string_view text) {
  constexpr std::size_t kBytesInTask = 1 << 20;
  std::vector<Stretch> stretches;
  while (!text.empty()) {
    std::size_t end = std::min(text.find_first_of("\r\n", kBytesInTask), text.size() - 1) + 1;
    if (text.substr(end - 1).starts_with("\r\n")) ++end;
    stretches.push_back({text.substr(0, end)});
    text.remove_prefix(end);
  }
  return stretches;
}

/// Finds the stretch's size and indices. It goes from colon to colon, so it checks nothing.
void survey(Stretch& stretch) {
  Stretch found{stretch.text};
  for (Lines lines(stretch.text); !lines.done(); ++found.lines) {
    const std::string_view line = without_comment(lines.next());
    found.rows += std::ranges::all_of(line, is_space) ? 0 : 1;
    for (auto colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
      std::size_t start = colon;
      while (start > 0 && line[start - 1] >= '0' && line[start - 1] <= '9') --start;
      if (start == 0 || !is_space(line[start - 1])) continue;
      if (const std::optional<Entry> entry = parse_entry(line.substr(start))) {
        found.first_index = std::min(found.first_index, entry->index);
        found.last_index = std::max(found.last_index, entry->index);
      }
    }
  }
  stretch = found;
}

class LibsvmReader final : public TableReader {
 public:
  LibsvmReader(FileBytes file, int threads)
      : file_(std::move(file)), stretches_(cut_up(file_.bytes)) {
    for_each_task(std::ssize(stretches_), threads,
                  [&](Index stretch) { survey(stretches_[stretch]); });
    std::uint64_t lines = 0;
    std::uint64_t last_index = 0;
    for (Stretch& stretch : stretches_) {
      stretch.lines_above = std::exchange(lines, lines + stretch.lines);
      stretch.rows_above = std::exchange(rows_, rows_ + stretch.rows);
      if (stretch.last_index > kMaxMatrixDim) check_entries(stretch);
      first_index_ = std::min(first_index_, stretch.first_index);
      last_index = std::max(last_index, std::min<std::uint64_t>(stretch.last_index, kMaxMatrixDim));
    }
    columns_ = {file_.source, static_cast<Index>(last_index + 2 - first_index_)};
  }

  [[nodiscard]] Cells read(const Selection& selection, int threads) const override {
    RowCollector rows(columns_, selection, rows_, "line");
    for_each_task(std::ssize(stretches_), threads,
                  [&](Index stretch) { read_stretch(stretches_[stretch], selection, rows); });
    return rows.finish();
  }

 private:
  /// Refuses the first entry that is malformed or past the limit.
  void check_entries(const Stretch& stretch) const {
    for (Lines lines(stretch.text, stretch.lines_above); !lines.done();) {
      Words words(lines.next());
      words.next();
      for_each_entry(words, lines.number(), [](const Entry& /*entry*/) {});
    }
  }

  void read_stretch(const Stretch& stretch, const Selection& selection, RowCollector& rows) const {
    std::vector<std::string_view> texts(columns_.count);
    std::vector<std::uint64_t> line_of(columns_.count);
    Index slot = stretch.rows_above;
    for (Lines lines(stretch.text, stretch.lines_above); !lines.done();) {
      Words words(lines.next());
      const std::uint64_t line = lines.number();
      texts.back() = words.next();
      if (texts.back().empty()) continue;
      line_of.back() = line;
      for_each_entry(words, line, [&](const Entry& entry) {
        const std::uint64_t column = entry.index - first_index_;
        if (std::exchange(line_of[column], line) == line) {
          refuse(line, fmt::format("has index {} twice; keep one", entry.index));
        }
        texts[column] = entry.value;
      });
      double* out = rows.row(slot).data();
      for (const Index column : selection.columns) {
        *out++ = line_of[column] == line ? value_of(texts[column], line, column, rows) : 0;
      }
      rows.take_row(slot++, line);
    }
  }

  /// A comma here parts several labels, and marks no decimals.
  static double value_of(std::string_view text, std::uint64_t line, Index column,
                         const RowCollector& rows) {
    const Cell cell = parse_cell(text);
    if (cell.kind == Cell::Kind::text || cell.decimal_comma || cell.mark_proven)
      rows.refuse_text(line, column, text);
    return cell.value;
  }

  template <class Visit>
  void for_each_entry(Words words, std::uint64_t line, Visit visit) const {
    for (std::string_view word = first_entry(words); !word.empty(); word = words.next()) {
      const std::optional<Entry> entry = parse_entry(word);
      if (!entry) {
        refuse(line,
               fmt::format("has {}, which is not LIBSVM's INDEX:VALUE; correct it", excerpt(word)));
      }
      if (entry->index > kMaxMatrixDim) {
        refuse(line, fmt::format("has {}, and the limit is {} features; keep fewer", excerpt(word),
                                 with_commas(kMaxMatrixDim)));
      }
      visit(*entry);
    }
  }

  [[noreturn]] void refuse(std::uint64_t line, std::string_view fault) const {
    throw InvalidInput(fmt::format("{}, line {}, {}", file_.source, line, fault));
  }

  FileBytes file_;
  std::vector<Stretch> stretches_;
  Index rows_ = 0;
  std::uint64_t first_index_ = 1;  ///< 0 if any line uses it.
};

}  // namespace

bool is_libsvm(std::string_view text) {
  // A row of zeros is a label alone, so the first longer line decides.
  for (Lines lines(text); !lines.done();) {
    Words words(lines.next());
    const std::string_view label = words.next();
    if (label.empty()) continue;
    const std::string_view word = first_entry(words);
    if (word.empty() && parse_cell(label).kind == Cell::Kind::number) continue;
    const std::optional<Entry> entry = parse_entry(word);
    const std::string_view after = words.next();
    return entry && parse_cell(label).kind != Cell::Kind::text &&
           parse_cell(entry->value).kind != Cell::Kind::text &&
           (after.empty() || after.find(':') != std::string_view::npos);
  }
  return false;
}

std::unique_ptr<TableReader> open_libsvm(FileBytes file, int threads) {
  return std::make_unique<LibsvmReader>(std::move(file), threads);
}

}  // namespace sgdsim

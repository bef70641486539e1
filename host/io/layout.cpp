#include "host/io/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/io/cell.hpp"
#include "host/io/sample.hpp"
#include "host/support/text.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

[[noreturn]] void refuse_numberless(std::string_view source, const Sample& sample) {
  if (sample.records.empty()) {
    throw InvalidInput(
        fmt::format("{} is empty, or all comments (lines that start with '# '); give a file with "
                    "rows of numbers",
                    source));
  }
  const Record& record = sample.records[sample.records.size() / 2];
  if (!record.fault.empty()) {
    throw InvalidInput(fmt::format("{}, line {}, {}", source, record.line(), record.fault));
  }
  throw InvalidInput(fmt::format(
      "{} has no rows of numbers (line {} reads {}); give plain numbers, without units, "
      "parted by commas, semicolons, tabs or spaces",
      source, record.line(), excerpt(record.raw)));
}

bool is_title(const Sample& sample, const Record& record) {
  const bool prose = record.filled() == 1 || record.raw.starts_with('#') || sample.separator == ' ';
  if (sample.filled == 1 && resembles_value(record[0])) return false;
  return prose && parse_cell(record[0]).kind == Cell::Kind::text && !has_number(record);
}

bool counts_up(const std::vector<double>& numbers) {
  return !numbers.empty() && numbers.front() == std::floor(numbers.front()) &&
         std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) ==
             numbers.end();
}

bool is_whole(double x) { return x == std::floor(x); }

bool are_whole(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, is_whole);
}

bool are_years(const std::vector<double>& numbers) {
  const auto is_year = [](double x) { return x >= 1800 && x <= 2200 && is_whole(x); };
  return numbers.size() > 1 && std::ranges::all_of(numbers, is_year);
}

/// pandas gives a float a point even when it is whole, so a bare count above floats is no data.
std::size_t float_columns_below(const Sample& sample, std::size_t top) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < sample.filled && top < sample.rows.back(); ++column) {
    const bool floats = std::ranges::all_of(sample.rows, [&](std::size_t row) {
      return row <= top || sample.records[row][column].find_first_of(".,e") != std::string::npos;
    });
    count += sample.numeric[column] && floats ? 1 : 0;
  }
  return count;
}

enum class Numerals { data, doubtful_data, doubtful_names, names };

/// What a first line with no header's words is. Years name columns, and so does a count: pandas'
/// default is 0, 1, 2 ...
Numerals judge_numerals(const Sample& sample, std::size_t top) {
  const Record& record = sample.records[top];
  const std::span below(std::ranges::upper_bound(sample.rows, top), sample.rows.end());
  const Contents contents = contents_of(sample, record);
  const std::vector<double>& numbers = contents.numbers;
  const bool corner = record[0].empty();
  const std::size_t corner_gaps = corner && sample.numeric.front() ? 1 : 0;
  if (below.empty() || numbers.empty() || contents.gaps > corner_gaps) return Numerals::data;
  const auto rows_below = [&](auto fits) {
    return std::ranges::count_if(below, [&](std::size_t row) {
      return fits(contents_of(sample, sample.records[row]).numbers);
    });
  };
  if (are_years(numbers) && rows_below(are_years) == 0) return Numerals::doubtful_names;
  if (contents.texts > 0) return Numerals::data;

  const bool count = counts_up(numbers);
  const bool from_zero = count && record[sample.filled - numbers.size()] == "0";
  if (corner && from_zero) return Numerals::names;
  if (corner && ((count && numbers.size() > 2) || has_row_labels(sample, below))) {
    return Numerals::doubtful_names;
  }
  if (!from_zero && !(count && numbers.size() > 2)) return Numerals::data;
  const std::size_t floats = float_columns_below(sample, top);
  if (floats >= 2) return Numerals::doubtful_names;
  const bool series = floats == 1 || rows_below(are_whole) == std::ssize(below);
  const bool stands_out = from_zero ? sample.filled > 1 || series : rows_below(counts_up) == 0;
  return stands_out ? Numerals::doubtful_data : Numerals::data;
}

void note_doubt(std::string_view source, const Record& record, bool as_names, Layout& layout) {
  layout.notes.push_back(fmt::format(
      "line {} of {} ({}) was read as {}; a header in words would settle it", record.line(), source,
      excerpt(record.raw), as_names ? "column names, not as data" : "data, not as column names"));
}

/// Finds where a table with no header in words begins, and whether numbers name its columns.
std::size_t first_line_of_table(std::string_view source, Sample& sample, Layout& layout) {
  std::size_t top = 0;
  while (top < sample.rows.front() && is_title(sample, sample.records[top])) ++top;
  const Record& record = sample.records[top];
  if (top < sample.rows.front() && record.size() != sample.row_size) {
    refuse_width(source, record.line(), record.size(), layout);
  }
  const Numerals numerals = judge_numerals(sample, top);
  if (numerals == Numerals::names || numerals == Numerals::doubtful_names) sample.header = top;
  if (numerals == Numerals::doubtful_data || numerals == Numerals::doubtful_names) {
    note_doubt(source, record, sample.header.has_value(), layout);
  }
  return top;
}

/// A header in words can be a row with a stray word in it, and row labels can be whole parts.
void question_header(std::string_view source, const Sample& sample, Layout& layout) {
  const Record& header = sample.records[*sample.header];
  const Contents contents = contents_of(sample, header, sample.header_skips_labels ? 1 : 0);
  if (!contents.names_target && 2 * contents.words <= contents.texts + contents.numbers.size()) {
    note_doubt(source, header, /*as_names=*/true, layout);
  }
  const auto is_one_number = [&](std::size_t row) {
    return parse_cell(sample.records[row].raw).decimal_comma;
  };
  if (sample.header_skips_labels && sample.separator == ',' &&
      std::ranges::all_of(sample.rows, is_one_number)) {
    const Record& row = sample.records[sample.rows.front()];
    throw InvalidInput(fmt::format(
        "{}, line {}, has {}, which could be a number with a decimal comma, or a row's label and "
        "its value; write decimals with '.', or remove the labels",
        source, row.line(), excerpt(row.raw)));
  }
}

void take_names(const Sample& sample, const Record& header, Layout& layout) {
  const std::size_t first = sample.header_skips_labels ? 1 : 0;
  layout.width = std::max(layout.width, first + header.filled());
  layout.width_line = sample.header_skips_labels ? layout.width_line : header.line();
  layout.names.resize(layout.width);
  for (std::size_t column = first; column < layout.width; ++column) {
    layout.names[column] = header.name(column - first);
    const bool spacer =
        layout.names[column].empty() && std::ranges::all_of(sample.rows, [&](std::size_t row) {
          return sample.records[row][column].empty();
        });
    if (spacer) layout.spacers.push_back(column);
  }
  std::string& name = layout.names.front();
  if (name.size() > 1 && header.raw.starts_with('#')) name.erase(0, 1);
}

/// Whether the comment would be a row without its '#', or with that as its label.
bool resembles_row(const Sample& sample, std::string_view comment) {
  comment.remove_prefix(std::min(comment.find_first_not_of("# \t"), comment.size()));
  Records reader(Lines(comment), sample.separator);
  const Record* const record = reader.next();
  if (record == nullptr) return false;
  const std::size_t label = !sample.numeric.front() && record->size() + 1 == sample.filled ? 1 : 0;
  if (label + record->size() < sample.filled || record->filled() > sample.filled) return false;
  const Contents contents = contents_of(sample, *record, label);
  return contents.texts == 0 && !contents.numbers.empty();
}

/// With no header to show where the table starts, comments just above that resemble rows count as
/// within it, where they are refused or noted.
Lines start_of_rows(const Sample& sample, const Record& first_row, std::string_view text) {
  std::optional<Lines> start;
  for (Lines lines(text); lines.offset() < first_row.start.offset();) {
    const Lines here = lines;
    const std::string_view line = lines.next();
    if (!is_comment(line) && !trimmed(line).empty()) {
      start.reset();
    } else if (!start && resembles_row(sample, line)) {
      start = here;
    }
  }
  return start.value_or(first_row.start.within(text));
}

/// numpy.savetxt writes its header as a comment.
void take_names_from_comment(std::string_view above, Layout& layout) {
  std::string_view last;
  for (Lines lines(above); !lines.done();) last = trimmed(lines.next());
  if (!is_comment(last)) return;
  Records reader(Lines(last.substr(1)), layout.separator);
  const Record* const comment = reader.next();
  if (comment == nullptr || comment->filled() != layout.width || has_number(*comment)) return;
  for (std::size_t column = 0; column < layout.width; ++column) {
    layout.names.push_back(comment->name(column));
  }
  layout.names_from_comment = true;
}

}  // namespace

void refuse_width(std::string_view source, std::uint64_t line, std::size_t cells,
                  const Layout& layout) {
  const bool split_number = layout.separator == ',' && cells + layout.width == 3;
  throw InvalidInput(fmt::format(
      "{}, line {}, has {} where line {} has {}; give each row one cell for each column, or start "
      "the line with '# ' to skip it{}",
      source, line, counted(cells, "cell"), layout.width_line, layout.width,
      split_number ? " (in one column, write decimal commas as points)" : ""));
}

Layout find_layout(std::string_view source, std::string_view text) {
  Sample sample = best_sample(text);
  if (sample.rows.empty()) refuse_numberless(source, sample);
  Layout layout;
  layout.separator = sample.separator;
  layout.width = sample.filled;
  layout.width_line = sample.records[sample.rows.front()].line();
  layout.labelled = !sample.numeric.front();
  layout.ends_empty = sample.row_size > sample.filled;

  if (sample.header) question_header(source, sample, layout);
  const std::size_t top =
      sample.header ? *sample.header : first_line_of_table(source, sample, layout);
  const Record& record = sample.records[top];
  if (top > 0) {
    layout.notes.push_back(fmt::format(
        "the table in {} starts at line {}; the text above was skipped", source, record.line()));
  }
  if (!sample.header) {
    take_names_from_comment(text.substr(0, record.start.offset()), layout);
    layout.body = start_of_rows(sample, record, text);
    return layout;
  }
  if (top + 1 == sample.records.size()) refuse_numberless(source, sample);
  take_names(sample, record, layout);
  Records from_header(record.start.within(text), layout.separator);
  from_header.next();
  layout.body = from_header.rest();
  return layout;
}

}  // namespace sgdsim

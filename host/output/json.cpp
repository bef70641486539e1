#include "host/output/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "host/output/entries.hpp"

namespace sgdsim {
namespace {

using Json = nlohmann::ordered_json;

/// Of a flag, a number or a string. It is ASCII alone, so that no name can act on a terminal.
std::string spelling(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

/// Writes as it goes: a tree of a long curve would take five times the memory of its text.
class Writer {
 public:
  explicit Writer(const TextSink& sink) : sink_(sink) {}

  void document(const Record auto& record) {
    write(record);
    sink_(text_ += '\n');
  }

 private:
  void write(const auto& member) {
    with_value(member, [this]<class T>(const T& value) {
      if constexpr (Object<T>) {
        open('{');
        for_each_entry(value, [this](std::string_view name, const auto& entry) {
          next_item();
          text_.append(1, '"').append(name).append("\": ");
          this->write(entry);
        });
        close('}');
      } else if constexpr (std::is_same_v<T, Matrix>) {
        this->write_list(value.rowwise());
      } else if constexpr (List<T>) {
        this->write_list(value);
      } else {
        text_ += spelling(value);
      }
    });
  }

  void write_list(const auto& list) {
    open('[');
    for (const auto& item : list) {
      next_item();
      write(item);
    }
    close(']');
  }

  void open(char bracket) {
    text_ += bracket;
    line_start_ += "  ";
    is_empty_ = true;
  }

  void next_item() {
    constexpr std::size_t kPiece = 1 << 20;
    if (text_.size() >= kPiece) {
      sink_(text_);
      text_.clear();
    }
    if (!std::exchange(is_empty_, false)) text_ += ',';
    text_ += line_start_;
  }

  void close(char bracket) {
    line_start_.resize(line_start_.size() - 2);
    if (!std::exchange(is_empty_, false)) text_ += line_start_;
    text_ += bracket;
  }

  const TextSink& sink_;
  std::string text_;
  std::string line_start_ = "\n";
  bool is_empty_ = false;  ///< Whether the innermost open object or list has no item yet.
};

std::string text_of(const Record auto& record) {
  std::string text;
  Writer([&](const std::string& piece) { text += piece; }).document(record);
  return text;
}

/// Calls visit(column, text) on each number, flag and verdict below the record, under its path.
void for_each_cell(const Record auto& record, const std::string& prefix, const auto& visit) {
  for_each_entry(record, [&]<class Member>(std::string_view name, const Member& member) {
    with_value(member, [&]<class T>(const T& value) {
      std::string text;
      if constexpr (Record<T>) {
        for_each_cell(value, fmt::format("{}{}_", prefix, name), visit);
        return;
      } else if constexpr (std::is_same_v<Member, std::optional<Verdict>> && !std::is_scalar_v<T>) {
        text = value;
      } else if constexpr (std::is_arithmetic_v<T>) {
        text = spelling(value);
      } else if constexpr (!std::is_same_v<Member, double>) {
        return;
      }
      visit(prefix + std::string(name), text);
    });
  });
}

}  // namespace

void write_json(const Result& result, const TextSink& sink) { Writer(sink).document(result); }

std::string to_json(const Result& result) { return text_of(result); }

std::string to_json(const Devices& devices) { return text_of(devices); }

std::string points_csv(const Result& result) {
  std::vector<std::string> header;
  std::map<std::string, std::size_t> places;
  const auto row_of = [&](const Point& point) {
    std::vector<std::string> row;
    for_each_cell(point, "", [&](const std::string& column, const std::string& text) {
      const auto [place, is_new] = places.try_emplace(column, header.size());
      if (is_new) header.push_back(column);
      row.resize(header.size());
      row[place->second] = text;
    });
    return row;
  };
  // A point lacks the columns of what does not exist there, such as a stationary risk.
  Point blank;
  blank.exact.stationary.emplace();
  row_of(blank);
  std::vector<std::vector<std::string>> rows(result.points.size());
  std::ranges::transform(result.points, rows.begin(), row_of);

  std::string csv = fmt::format("{}\n", fmt::join(header, ","));
  for (std::vector<std::string>& row : rows) {
    row.resize(header.size());
    csv += fmt::format("{}\n", fmt::join(row, ","));
  }
  return csv;
}

std::optional<EarlierResult> recognise_result(const std::filesystem::path& file) {
  std::ifstream stream(file);
  // The opening fields are enough, and the points that follow may be gigabytes.
  std::string opening;
  for (std::string line; std::getline(stream, line) && !line.starts_with(R"(  "warnings":)");) {
    opening += line;
  }
  const Json json =
      Json::parse(opening + R"("warnings": []})", nullptr, /*allow_exceptions=*/false);
  for (const char* key : {"format", "version", "command", "settings"}) {
    if (!json.contains(key)) return std::nullopt;
  }
  try {
    const auto count_at = [&](const Json::json_pointer& field) {
      const bool is_count = json.contains(field) && json.at(field).is_number();
      return is_count ? json.at(field).get<std::uint64_t>() : 0;
    };
    return EarlierResult{.command = json.at("command"),
                         .saved_chains = json.at("settings").value("save_chains", Json()) == true,
                         .chains = count_at(Json::json_pointer("/settings/chains")),
                         .dim = count_at(Json::json_pointer("/problem/dim"))};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace sgdsim

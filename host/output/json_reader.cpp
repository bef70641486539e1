#include "host/output/json_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/io/cell.hpp"
#include "host/output/entries.hpp"
#include "host/output/json_scanner.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

constexpr const char* kNoResult = "its fields are not those of a result";

constexpr Command last_of(Command /*kind*/) { return Command::bench; }
constexpr Verdict last_of(Verdict /*kind*/) { return Verdict::unstable; }
constexpr StoppedBy last_of(StoppedBy /*kind*/) { return StoppedBy::infinite_variance; }

class Reader {
 public:
  Reader(std::string_view text, const MatrixSource& matrices) : json_(text), matrices_(matrices) {}

  /// Returns the version.
  std::string read_document(Result& to) {
    std::string version;
    std::set<std::string, std::less<>> required{"format", "command", "settings"};
    json_.for_each_member([&](std::string_view name) {
      required.erase(std::string(name));
      if (name == "format") {
        require_format(json_.raw());
      } else if (name == "version") {
        read(version);
      } else {
        read_member(name, to);
      }
    });
    json_.require_end();
    if (!required.empty()) throw InvalidInput(kNoResult);
    return version;
  }

 private:
  static void require_format(std::string_view format) {
    if (nlohmann::json::parse(format) == kJsonFormat) return;
    throw InvalidInput(fmt::format("its format is {}, and this version reads format {}",
                                   excerpt(format), kJsonFormat));
  }

  /// A field that is absent or null keeps its default, and one from a later version is passed over.
  void read_member(std::string_view name, Record auto& to) {
    if (!read_field(name, to)) json_.raw();
  }

  /// False if the record has no such field.
  bool read_field(std::string_view name, Record auto& to) {
    bool found = false;
    for_each_field(to, [&](std::string_view field, auto& member, bool /*written*/) {
      found = found || read_if_named(name, field, member);
    });
    return found;
  }

  bool read_if_named(std::string_view name, std::string_view field, auto& to) {
    if (name != field) return false;
    path_.push_back(field);
    if (!json_.take_null()) read(to);
    path_.pop_back();
    return true;
  }

  bool read_if_named(std::string_view name, std::string_view field, Matrix& to) {
    if (name == field) {
      read(to);
    } else if (name == kDiagonal) {
      Vector diagonal;
      read(diagonal);
      to = matrices_(points_read_, fmt::format("{}_{}_{}", path_.end()[-2], path_.back(), field));
      if (to.size() == 0) to = diagonal;
    }
    return name == field || name == kDiagonal;
  }

  bool read_if_named(std::string_view name, std::string_view /*field*/,
                     std::optional<Decomposition>& to) {
    Decomposition parts = to.value_or(Decomposition{});
    if (!read_field(name, parts)) return false;
    to = parts;
    return true;
  }

  template <Record T>
  void read(T& to) {
    json_.for_each_member([&](std::string_view name) { read_member(name, to); });
    if constexpr (std::is_same_v<T, Point>) ++points_read_;
  }

  void read(std::integral auto& to) { nlohmann::json::parse(json_.raw()).get_to(to); }
  void read(std::string& to) { to = json_.string(); }
  void read(double& to) { to = json_.take_null() ? kUndefined : json_.number(); }

  template <class T>
  requires std::is_enum_v<T>
  void read(T& to) {
    const std::string name(json_.string());
    for (int value = 0; value <= static_cast<int>(last_of(to)); ++value) {
      to = static_cast<T>(value);
      if (name_of(to) == name) return;
    }
    throw InvalidInput(fmt::format("{} is unknown to this version", excerpt(name)));
  }

  /// A number stays text, since a double would round a large count.
  void read(Scalar& to) { to = std::string(json_.peek() == '"' ? json_.string() : json_.raw()); }

  template <class T>
  void read(std::optional<T>& to) {
    read(to.emplace());
  }

  template <class T>
  void read(std::vector<T>& to) {
    json_.for_each_item([&] { read(to.emplace_back()); });
  }

  void read(Vector& to) {
    std::vector<double> entries;
    read(entries);
    to = Vector::Map(entries.data(), std::ssize(entries));
  }

  void read(Matrix& to) {
    std::vector<Vector> rows;
    read(rows);
    const auto is_whole = [&](const Vector& row) { return row.size() == std::ssize(rows); };
    if (!std::ranges::all_of(rows, is_whole)) throw InvalidInput(kNoResult);
    to.resize(std::ssize(rows), std::ssize(rows));
    for (Eigen::Index i = 0; i < to.rows(); ++i) to.row(i) = rows[i];
  }

  void read(Options& to) {
    json_.for_each_member([&](std::string_view name) {
      Setting setting;
      if (json_.peek() == '[') {
        read(setting.emplace<std::vector<Scalar>>());
      } else if (!json_.take_null()) {
        read(setting.emplace<Scalar>());
      }
      find_option(name).set(to, setting);
    });
  }

  JsonScanner json_;
  const MatrixSource& matrices_;
  std::vector<std::string_view> path_;  ///< The fields that enclose the one being read.
  std::size_t points_read_ = 0;
};

[[noreturn]] void refuse(std::string_view text) {
  throw InvalidInput(nlohmann::json::accept(text) ? kNoResult : "it is not JSON");
}

}  // namespace

Result from_json(std::string_view text, const MatrixSource& matrices, std::string* version) try {
  Result result;
  std::string written_by = Reader(text, matrices).read_document(result);
  if (version != nullptr) *version = std::move(written_by);
  return result;
} catch (const JsonScanner::Mismatch&) {
  refuse(text);
} catch (const nlohmann::json::exception&) {
  refuse(text);
}

}  // namespace sgdsim

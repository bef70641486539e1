#include "host/output/json_reader.hpp"

#include <fmt/core.h>

#include "host/output/entries.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kNoResult = "its fields are not those of a result";

constexpr Command last_of(Command /*kind*/) { return Command::bench; }
constexpr Verdict last_of(Verdict /*kind*/) { return Verdict::unstable; }
constexpr StoppedBy last_of(StoppedBy /*kind*/) { return StoppedBy::infinite_variance; }

class Reader {
 public:
  explicit Reader(const MatrixSource& matrices) : matrices_(matrices) {}

  template <Record T>
  void read(const Json& json, T& to) {
    for_each_field(
        to, [&](const char* name, auto& member, bool /*written*/) { field(json, name, member); });
    if constexpr (std::is_same_v<T, Point>) ++points_read_;
  }

 private:
  /// A field that is absent or null keeps its default.
  template <class T>
  void field(const Json& json, const char* name, T& to) {
    const auto found = json.find(name);
    if (found == json.end() || found->is_null()) return;
    path_.emplace_back(name);
    read(*found, to);
    path_.pop_back();
  }

  template <class T>
  requires std::is_integral_v<T> || std::is_same_v<T, std::string>
  static void read(const Json& json, T& to) { json.get_to(to); }

  static void read(const Json& json, double& to) {
    to = json.is_null() ? kUndefined : json.get<double>();
  }

  template <class T>
  requires std::is_enum_v<T>
  static void read(const Json& json, T& to) {
    for (int value = 0; value <= static_cast<int>(last_of(to)); ++value) {
      to = static_cast<T>(value);
      if (name_of(to) == json.get<std::string>()) return;
    }
    throw InvalidInput(fmt::format("{} is unknown to this version", json.dump()));
  }

  static void read(const Json& json, Scalar& to) {
    to = json.is_string() ? json.get<std::string>() : json.dump();
  }

  template <class T>
  void read(const Json& json, std::optional<T>& to) {
    read(json, to.emplace());
  }

  template <class T>
  void read(const Json& json, std::vector<T>& to) {
    for (const Json& item : json) read(item, to.emplace_back());
  }

  static void read(const Json& json, Vector& to) {
    to.resize(static_cast<Eigen::Index>(json.size()));
    for (Eigen::Index i = 0; i < to.size(); ++i) read(json.at(i), to[i]);
  }

  void field(const Json& json, const char* /*name*/, std::optional<Decomposition>& to) {
    if (json.contains("bias")) read(json, to);
  }

  void field(const Json& json, const char* name, Matrix& to) {
    const auto rows = json.find(name);
    if (rows == json.end()) {
      to = matrices_(points_read_, fmt::format("{}_{}_covariance", path_.end()[-2], path_.back()));
      if (to.size() == 0 && json.contains(kDiagonal)) {
        Vector diagonal;
        read(json.at(kDiagonal), diagonal);
        to = diagonal;
      }
      return;
    }
    to.resize(rows->size(), rows->size());
    for (Eigen::Index i = 0; i < to.rows(); ++i) {
      for (Eigen::Index j = 0; j < to.cols(); ++j) read(rows->at(i).at(j), to(i, j));
    }
  }

  void read(const Json& json, Options& to) {
    for (const auto& [name, value] : json.items()) {
      Setting setting;
      if (value.is_array()) {
        read(value, setting.emplace<std::vector<Scalar>>());
      } else if (!value.is_null()) {
        read(value, setting.emplace<Scalar>());
      }
      find_option(name).set(to, setting);
    }
  }

  const MatrixSource& matrices_;
  std::vector<std::string_view> path_;  ///< The fields that enclose the one being read.
  std::size_t points_read_ = 0;
};

}  // namespace

Result from_json(std::string_view text, const MatrixSource& matrices, std::string* version) try {
  const Json json = Json::parse(text);
  if (json.at("format") != kJsonFormat) {
    throw InvalidInput(fmt::format("its format is {}, and this version reads format {}",
                                   json.at("format").dump(), kJsonFormat));
  }
  if (!json.contains("command") || !json.contains("settings")) throw InvalidInput(kNoResult);
  Result result;
  Reader(matrices).read(json, result);
  if (version != nullptr) *version = json.value("version", "");
  return result;
} catch (const Json::parse_error&) {
  throw InvalidInput("it is not JSON");
} catch (const Json::exception&) {
  throw InvalidInput(kNoResult);
}

}  // namespace sgdsim

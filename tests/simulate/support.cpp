#include "tests/simulate/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "kernels/cpu/cpu_backend.hpp"
#include "tests/support/arguments.hpp"

namespace sgdsim::test {
namespace {

using Json = nlohmann::json;

double largest_in(const Json& json) {
  if (json.is_number()) return std::abs(json.get<double>());
  double largest = 0;
  if (json.is_array()) {
    for (const Json& item : json) largest = std::max(largest, largest_in(item));
  }
  return largest;
}

/// Where they first differ, or nothing.
std::string first_difference(const Json& found, const Json& expected, double tolerance,
                             double scale) {
  if (found.is_number_float() && expected.is_number_float()) {
    if (std::abs(found.get<double>() - expected.get<double>()) <= tolerance * scale) return "";
  } else if (expected.is_structured() && found.type() == expected.type() &&
             found.size() == expected.size()) {
    auto own = found.begin();
    for (const auto& [key, item] : expected.items()) {
      const std::string within =
          first_difference(*own++, item, tolerance, expected.is_array() ? scale : largest_in(item));
      if (!within.empty()) return std::string("/").append(key).append(within);
    }
    return "";
  } else if (found == expected) {
    return "";
  }
  return " is " + found.dump() + ", not " + expected.dump();
}

Json simulated_in(const std::string& json) {
  const Json result = Json::parse(json);
  Json points = Json::array();
  for (const Json& point : result.at("points")) points.push_back(point.at("simulated"));
  return points;
}

}  // namespace

Options options_of(const std::string& arguments) {
  Options options = options_from(arguments);
  options.backend = BackendChoice::cpu;
  return options;
}

Result run_with(const std::string& arguments, const Monitor& monitor) {
  return run(options_of(arguments), monitor);
}

Simulated simulated_by(const std::string& arguments) {
  return run_with(arguments).points.at(0).simulated.value();
}

testing::AssertionResult agree(const std::string& json, const std::string& expected,
                               double tolerance) {
  const std::string where =
      first_difference(simulated_in(json), simulated_in(expected), tolerance, 0);
  return where.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << where;
}

testing::AssertionResult agree(const Result& result, const Result& expected, double tolerance) {
  return agree(to_json(result), to_json(expected), tolerance);
}

Result only(Result result, std::size_t point) {
  result.points = {result.points.at(point)};
  return result;
}

std::vector<double> npy_cells(const std::string& bytes) {
  const std::size_t header = bytes.find('\n') + 1;
  std::vector<double> cells((bytes.size() - header) / sizeof(double));
  std::memcpy(cells.data(), bytes.data() + header, cells.size() * sizeof(double));
  return cells;
}

Loaded::Loaded(Problem loaded, const std::string& instruction_set)
    : problem(std::move(loaded)),
      backend(cpu::open(1, instruction_set)),
      model(backend->load(problem.distribution())),
      engine{problem, *model, backend->describe(), 1} {}

}  // namespace sgdsim::test

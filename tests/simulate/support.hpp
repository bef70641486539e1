#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "host/simulate/simulate.hpp"
#include "sgdsim/sgdsim.hpp"
#include "tests/support/scratch.hpp"

namespace sgdsim::test {

/// Sums of the same chains, taken in another order.
inline constexpr double kReordering = 1e-12;

inline const std::string kRand =
    "--data " SGDSIM_SOURCE_DIR "/examples/randhie.csv --target mdvis --standardize --intercept ";

/// On the CPU, from the arguments that the program would take.
Options options_of(const std::string& arguments);
Result run_with(const std::string& arguments, const Monitor& monitor = {});
/// The one point's.
Simulated simulated_by(const std::string& arguments);

/// Whether two results, as JSON, have the same simulated figures at every point. The tolerance is
/// relative to each number, or to the largest entry of its vector or matrix.
testing::AssertionResult agree(const std::string& json, const std::string& expected,
                               double tolerance);
testing::AssertionResult agree(const Result& result, const Result& expected, double tolerance);
/// A result with only this point.
Result only(Result result, std::size_t point);

/// The cells of a matrix that sgdsim wrote.
std::vector<double> npy_cells(const std::string& bytes);

/// A problem on the CPU, for calls below the public API.
struct Loaded {
  explicit Loaded(Problem loaded, const std::string& instruction_set = "");

  Problem problem;
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Model> model;
  Engine engine;
};

/// A scratch folder with three tiny tables, each as its --data argument.
class WithTables : public testing::Test {
 protected:
  [[nodiscard]] std::string data(const std::string& name, const std::string& rows) const {
    return "--data " + folder_.write(name, rows).string() + " ";
  }
  [[nodiscard]] std::string path(const std::string& option, const std::string& name) const {
    return " " + option + " " + (folder_ / name).string() + " ";
  }

  Scratch folder_;
  /// Each step multiplies w by 1 - gamma.
  std::string one_row_ = data("one.csv", "1,0\n");
  /// w* = 0, and each step's y is a fair coin.
  std::string coin_ = data("coin.csv", "1,1\n1,-1\n");
  /// w* = (2, 3).
  std::string three_rows_ = data("three.csv", "1,0,1\n0,1,2\n1,1,6\n");
};

}  // namespace sgdsim::test

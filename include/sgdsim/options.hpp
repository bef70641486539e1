#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace sgdsim {

/// One column of numbers, wherever and however it is stored.
struct ColumnView {
  std::shared_ptr<const void> first;       ///< Its top cell.
  std::ptrdiff_t stride = sizeof(double);  ///< Bytes from each cell to the next.
  std::string type = "f8";                 ///< As NumPy spells it: "<f4", "i8", "|b1".
};

/// Numbers already in memory, in place of a file. NaN marks a missing cell.
struct Table {
  std::vector<std::string> names;  ///< One for each column, or none.
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::shared_ptr<const double> cells;  ///< Row by row. Shared, so that options copy cheaply.
  /// In place of `cells`: is asked for the columns that are used, from 0, and gives a view of each.
  std::function<std::vector<ColumnView>(const std::vector<std::size_t>& columns)> view{};
};

/// A file (delimited text, .npy or LIBSVM; "-" is standard input), or a table in memory.
using Source = std::variant<std::filesystem::path, Table>;

/// One value for each feature: a number for all, a list, "power:A", or a file.
struct VectorOption {
  struct PowerLaw {
    double exponent;  ///< Entry i, from 1, is i^-exponent.
  };
  struct Optimum {};  ///< "optimum", for Options::start only.

  VectorOption(double all) : value(all) {}
  VectorOption(int all) : value(static_cast<double>(all)) {}
  VectorOption(std::vector<double> list) : value(std::move(list)) {}
  VectorOption(std::initializer_list<double> list) : value(std::vector<double>(list)) {}
  VectorOption(const char* text);

  std::variant<double, std::vector<double>, PowerLaw, Optimum, std::filesystem::path> value;
};

/// gamma: a number, a multiple of 1/R^2 ("0.5/R2"), or a share of the stability limit ("90%").
struct StepSize {
  enum class Unit { absolute, inverse_r2, percent_of_limit };

  StepSize(double number, Unit of = Unit::absolute) : value(number), unit(of) {}
  StepSize(const char* text);

  double value = 0;
  Unit unit = Unit::absolute;
};

/// t, the first iterate of the tail average: a count, or a share of the horizon ("25%").
struct TailStart {
  struct Percent {
    double value;
  };

  TailStart(std::uint64_t count) : value(count) {}
  TailStart(int count);
  TailStart(Percent share) : value(share) {}
  TailStart(const char* text);

  /// t at the horizon T = steps. A share is rounded down.
  [[nodiscard]] std::uint64_t at(std::uint64_t steps) const;

  std::variant<std::uint64_t, Percent> value;
};

enum class Design { gaussian, rademacher, uniform };
enum class BackendChoice { automatic, cpu, cuda };
enum class PrecisionChoice { automatic, f32, f64 };

/// The options of every command, under the command line's names. docs/commands.md gives their
/// meanings, and the defaults that an empty member stands for.
struct Options {
  // A table, whose rows are drawn uniformly with replacement.
  std::optional<Source> data{};
  std::optional<std::string> target{};  ///< A column: its name, or its number from 1.
  std::vector<std::string> features{};
  std::vector<std::string> ignore{};
  bool standardize = false;
  bool intercept = false;
  bool drop_missing = false;

  // Or a synthetic design.
  std::optional<Design> design{};
  std::optional<std::uint64_t> dim{};
  std::optional<VectorOption> spectrum{};
  std::optional<Source> covariance{};
  std::optional<VectorOption> optimum{};
  std::optional<double> noise{};
  std::optional<VectorOption> noise_growth{};

  // SGD. Lists make one point for each batch size, step size and horizon.
  std::vector<StepSize> step_size{};
  std::vector<std::uint64_t> steps{};
  std::vector<std::uint64_t> samples{};
  std::optional<std::uint64_t> curve{};
  std::optional<TailStart> tail_start{};
  std::vector<std::uint64_t> batch{};
  std::optional<VectorOption> start{};

  // The simulation.
  std::optional<std::uint64_t> chains{};
  std::uint64_t seed = 0;
  BackendChoice backend = BackendChoice::automatic;
  std::optional<int> device{};
  std::optional<int> threads{};
  PrecisionChoice precision = PrecisionChoice::automatic;
  std::optional<std::string> shape{};  ///< A kernel shape, in place of the back end's choice.
  bool decompose = false;
  bool mle = false;
  bool stationary = false;
  std::optional<double> rel_error{};
  std::optional<double> max_seconds{};
  std::optional<std::filesystem::path> checkpoint{};
  std::optional<double> checkpoint_every{};

  // plan, check and bench.
  std::optional<double> risk{};
  std::optional<Source> last{};
  std::optional<Source> average{};
  std::optional<std::uint64_t> rows{};
  std::optional<std::filesystem::path> baseline{};

  // Output.
  std::optional<std::filesystem::path> out{};
  bool risks_only = false;
  bool require_pass = false;
  bool save_chains = false;

  /// Sets one option from its command-line text, as in set("step_size", "0.1/R2,50%").
  void set(std::string_view name, std::string_view text);
};

}  // namespace sgdsim

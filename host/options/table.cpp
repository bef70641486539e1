#include "host/options/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>

#include "host/options/names.hpp"
#include "host/options/values.hpp"
#include "host/support/limits.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

namespace fs = std::filesystem;
using namespace values;

constexpr std::uint64_t kMaxCurve = 100'000;
constexpr std::uint64_t kMaxThreads = 1024;
constexpr std::uint64_t kMaxDevice = 1023;

template <class T>
void anchor(T& value, const fs::path& folder) {
  if constexpr (std::is_same_v<T, fs::path>) {
    if (value != "-") value = folder / value;
  } else if constexpr (std::is_same_v<T, VectorOption>) {
    if (auto* path = std::get_if<fs::path>(&value.value)) anchor(*path, folder);
  }
}

template <auto Member, auto Read>
void assign(Options& options, const Setting& setting, const fs::path& folder) {
  auto& member = options.*Member;
  const auto store = [&](auto value) {
    anchor(value, folder);
    member = std::move(value);
  };
  if (std::holds_alternative<std::monostate>(setting)) {
    member = Options{}.*Member;
    return;
  }
  if constexpr (requires { member.clear(); }) {
    member.clear();
    for (const Scalar& item : items(setting)) member.push_back(Read(item));
  } else if constexpr (std::is_invocable_v<decltype(Read), const Setting&>) {
    store(Read(setting));
  } else {
    store(Read(single(setting)));
  }
}

template <auto Member>
bool is_given(const Options& options) {
  const auto& member = options.*Member;
  if constexpr (requires { member.has_value(); }) {
    return member.has_value();
  } else if constexpr (requires { member.empty(); }) {
    return !member.empty();
  } else {
    return member != Options{}.*Member;
  }
}

/// A member of Options, and the reader of its value or of each item in its list.
template <auto Member, auto Read>
constexpr OptionSpec::Access kField{
    assign<Member, Read>, [](const Options& options) -> Setting { return write(options.*Member); },
    is_given<Member>};

constexpr unsigned kRun = bit_of(Command::run);
constexpr unsigned kPredict = bit_of(Command::predict);
constexpr unsigned kPlan = bit_of(Command::plan);
constexpr unsigned kCheck = bit_of(Command::check);
constexpr unsigned kBench = bit_of(Command::bench);
constexpr unsigned kSimulating = kRun | bit_of(Command::bounds) | kBench;
constexpr unsigned kScheduled = kSimulating | kPredict | kCheck;
constexpr unsigned kAll = kScheduled | kPlan | bit_of(Command::inspect);

constexpr std::string_view kData = "A table";
constexpr std::string_view kDesign = "Or a synthetic design";
constexpr std::string_view kSgd = "SGD";
constexpr std::string_view kInputs = "Goals and inputs";
constexpr std::string_view kChains = "Simulation";
constexpr std::string_view kMachine = "Machine";
constexpr std::string_view kOutput = "Output";

using O = Options;

// clang-format off
constexpr OptionSpec kTable[] = {
  {kData, "data", "FILE", "",
   "Delimited text, .npy or LIBSVM, or - for standard input; rows are drawn with replacement",
   kAll, kField<&O::data, file>},
  {kData, "target", "COLUMN", "",
   "y, by name or number from 1; else the column y or target, or the last if there is no header",
   kAll, kField<&O::target, word>},
  {kData, "features", "COLUMNS", "", "x; else all the other columns",
   kAll, kField<&O::features, word>},
  {kData, "ignore", "COLUMNS", "", "Columns to leave out",
   kAll, kField<&O::ignore, word>},
  {kData, "standardize", "", "", "Bring each feature to mean 0 and variance 1; y is untouched",
   kAll, kField<&O::standardize, flag>},
  {kData, "intercept", "", "", "Append a last feature of ones",
   kAll, kField<&O::intercept, flag>},
  {kData, "drop_missing", "", "", "Drop the rows in which a used cell is missing",
   kAll, kField<&O::drop_missing, flag>},

  {kDesign, "design", "NAME", "gaussian",
   "The law of x's independent coordinates: gaussian, rademacher or uniform",
   kAll, kField<&O::design, design>},
  {kDesign, "dim", "D", "", "The number of features, unless a list or a file fixes it",
   kAll, kField<&O::dim, count<1, kMaxSyntheticDim>>},
  {kDesign, "spectrum", "VECTOR", "power:1", "The eigenvalues of H",
   kAll, kField<&O::spectrum, vector>},
  {kDesign, "covariance", "FILE", "", "A dense H, for the Gaussian design",
   kAll, kField<&O::covariance, file>},
  {kDesign, "optimum", "VECTOR", "1", "The true weights w*",
   kAll, kField<&O::optimum, vector>},
  {kDesign, "noise", "SIGMA", "1", "The standard deviation of the noise in y",
   kAll, kField<&O::noise, non_negative>},
  {kDesign, "noise_growth", "VECTOR", "0",
   "Adds the sum of a_i x_i² to the noise's variance, which makes the model mis-specified",
   kAll, kField<&O::noise_growth, vector>},

  {kSgd, "step_size", "G[,G...]", "0.5/R2",
   "A number, a multiple of 1/R², or a share of the stability limit (90%); a list is a sweep",
   kScheduled, kField<&O::step_size, step_size>},
  {kSgd, "steps", "T[,T...]", "10000", "The number of updates; a list is a learning curve",
   kScheduled, kField<&O::steps, count<1, kMaxSteps>>},
  {kSgd, "samples", "N[,N...]", "", "A budget in place of --steps: T = N/B, rounded down",
   kScheduled | kPlan, kField<&O::samples, count<1>>},
  {kSgd, "curve", "N", "", "Up to N horizons, spaced logarithmically from 10 to T",
   kRun | kPredict, kField<&O::curve, count<1, kMaxCurve>>},
  {kSgd, "tail_start", "t", "50%", "Average w_t to w_(T-1); a count, or a share of T",
   kScheduled, kField<&O::tail_start, tail_start>},
  {kSgd, "batch", "B[,B...]", "1", "The samples averaged in each gradient",
   kScheduled | kPlan, kField<&O::batch, count<1, kMaxSteps>>},
  {kSgd, "start", "VECTOR", "zeros", "w_0: zeros, optimum or a VECTOR",
   kScheduled | kPlan, kField<&O::start, start>},

  {kInputs, "risk", "E", "", "Find the fewest samples that bring the average's risk to E",
   kPlan, kField<&O::risk, positive>},
  {kInputs, "last", "FILE", "", "Your last iterates: one row of weights for each independent run",
   kCheck, kField<&O::last, file>},
  {kInputs, "average", "FILE", "", "Your tail averages, likewise",
   kCheck, kField<&O::average, file>},
  {kInputs, "rows", "N", "", "With --dim: time the standard table of this many rows",
   kBench, kField<&O::rows, count<1, kMaxRows>>},
  {kInputs, "baseline", "FILE", "", "Compare with the JSON of an earlier bench",
   kBench, kField<&O::baseline, file>},

  {kChains, "chains", "N", "4096", "Independent runs of SGD; with --rel-error, the fewest; bounds runs none unless it is given",
   kSimulating, kField<&O::chains, count<1>>},
  {kChains, "seed", "S", "0", "Fixes every draw; 64 bits",
   kSimulating, kField<&O::seed, count<0>>},
  {kChains, "precision", "NAME", "auto",
   "Of the chains' state: f32, f64, or auto, which takes f32 only where its rounding is harmless",
   kSimulating, kField<&O::precision, precision>},
  {kChains, "decompose", "", "", "Also simulate the bias and the variance, on the same draws",
   kRun, kField<&O::decompose, flag>},
  {kChains, "mle", "", "", "Also solve least squares on each chain's own samples",
   kRun, kField<&O::mle, flag>},
  {kChains, "stationary", "", "", "Also estimate the stationary covariance from many iterates",
   kRun, kField<&O::stationary, flag>},
  {kChains, "rel_error", "E", "", "Add chains until the risk's standard error is within E of it",
   kRun, kField<&O::rel_error, positive>},
  {kChains, "max_seconds", "S", "", "Stop when the time is up; without --chains or --rel-error, add chains until then",
   kRun, kField<&O::max_seconds, positive>},
  {kChains, "checkpoint", "FILE", "", "Save progress there, and resume from it if it exists",
   kRun, kField<&O::checkpoint, file>},
  {kChains, "checkpoint_every", "SECONDS", "60", "The time between saves",
   kRun, kField<&O::checkpoint_every, non_negative>},

  {kMachine, "backend", "NAME", "auto", "cpu, cuda, or auto, which takes a GPU if there is one",
   kAll, kField<&O::backend, backend>},
  {kMachine, "device", "I", "", "Which GPU, as sgdsim devices numbers them",
   kAll, kField<&O::device, count<0, kMaxDevice>>},
  {kMachine, "threads", "N", "", "CPU threads; else as many as this process may use",
   kAll, kField<&O::threads, count<1, kMaxThreads>>},
  {kMachine, "shape", "NAME", "", "A kernel shape in place of the back end's choice, for tuning",
   kSimulating, kField<&O::shape, word>},

  {kOutput, "out", "DIR", "", "Write result.json, points.csv and every matrix there",
   kAll, kField<&O::out, file>},
  {kOutput, "save_chains", "", "", "With --out: also last.npy and average.npy, a row for each chain",
   kRun, kField<&O::save_chains, flag>},
  {kOutput, "risks_only", "", "", "Form no matrices, and leave out the vectors",
   kAll & ~kBench, kField<&O::risks_only, flag>},
  {kOutput, "require_pass", "", "", "Exit with status 4 on a verdict that is neither pass nor fail",
   kRun | kCheck | kBench, kField<&O::require_pass, flag>},
};
// clang-format on

}  // namespace

void OptionSpec::set(Options& options, const Setting& value, const fs::path& folder) const {
  try {
    access.assign(options, value, folder);
  } catch (const InvalidInput& error) {
    throw InvalidInput(fmt::format("{} {}", flag_of(name), error.what()));
  }
}

std::span<const OptionSpec> option_table() { return kTable; }

const OptionSpec& find_option(std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, '-', '_');
  std::vector<std::string> known;
  for (const OptionSpec& option : kTable) {
    if (option.name == key) return option;
    known.emplace_back(option.name);
  }
  throw InvalidInput(
      fmt::format("unknown option '{}'; did you mean '{}'?", name, nearest(key, known)));
}

}  // namespace sgdsim

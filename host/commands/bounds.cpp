#include "host/commands/bounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/commands/study.hpp"
#include "host/commands/warnings.hpp"
#include "host/simulate/estimate.hpp"
#include "host/simulate/itinerary.hpp"
#include "host/simulate/simulate.hpp"
#include "host/support/text.hpp"
#include "host/theory/eigenvalues.hpp"
#include "host/theory/statements.hpp"

namespace sgdsim {
namespace {

Measurement measurement_of(const ScalarMoments& values) {
  if (values.count == 0) return {};
  return {values.mean, values.standard_error()};
}

/// E|e|^2. The coordinates' own standard errors are added, which bounds that of their sum.
Measurement squared_norm(const Moments& errors) {
  const auto chains = static_cast<double>(errors.risk.count);
  Measurement total{0, 0};
  for (std::size_t i = 0; i < errors.mean.size(); ++i) {
    const double mean = errors.mean[i];
    const double second = errors.own_scatter(i);
    const double scatter_of_squares =
        errors.fourth[i] - second * second / chains + 4 * mean * (errors.third[i] + mean * second);
    total.value += mean * mean + second / chains;
    total.standard_error += std::sqrt(std::max(scatter_of_squares, 0.0) / (chains * (chains - 1)));
  }
  return total;
}

/// The largest eigenvalue of the covariance, where that was formed.
Measurement covariance_norm(const Moments& errors) {
  const auto dim = static_cast<Index>(errors.mean.size());
  if (dim == 0 || std::ssize(errors.scatter) != dim * dim) return {};
  const auto scatter = Matrix::Map(errors.scatter.data(), dim, dim);
  if (!scatter.allFinite()) return {};
  return {largest_eigenvalue(scatter) / static_cast<double>(errors.risk.count - 1), kUndefined};
}

/// Whether the iterates after the burn-in stand for C_inf. If not, a warning says so.
bool mixes_in_time(Study& study, Result& result) {
  const Point& point = result.points.front();
  if (!point.stable) return false;
  const std::uint64_t steps = burn_in(study.schedules().front());
  const Schedule one_iterate{point.step_size, point.batch, steps + 1, steps};
  const double bias_trace =
      study.theory().moments(study.start().error, one_iterate, Detail::means).average.bias_trace;
  const double needed = steps_to_stationarity(point, steps, bias_trace, study.theory());
  if (needed <= static_cast<double>(steps)) return true;
  result.warnings.push_back(fmt::format(
      "C∞ is not simulated, since the chains are not stationary after the burn-in of {}; {}",
      counted(steps, "step"),
      std::isfinite(needed) ? fmt::format("it takes {} --steps", about(2 * needed + 1))
                            : "without noise it is 0, and they only approach that"));
  return false;
}

/// The point itself and then, for Lemma 2, one that ends where its average begins.
Experiment experiment_for(const Study& study, const Point& point, bool stationary) {
  const Options& settings = study.settings();
  Experiment experiment{
      .schedules = study.schedules(),
      .details = {study.detail(0)},
      .start = study.start().error,
      .seed = settings.seed,
      // The noiseless chain soon decays out of f32's range.
      .precision = settings.precision == PrecisionChoice::f32 ? Precision::f32 : Precision::f64,
      .shape = settings.shape,
      .decompose = Detail::means,
      .stationary = stationary};
  if (point.tail_start > 0) {
    experiment.schedules.push_back(
        {point.step_size, point.batch, point.tail_start, point.tail_start - 1});
    experiment.details.push_back(Detail::risks);
  }
  return experiment;
}

/// Runs the chains, and records them in the point too.
Measurements measure(Study& study, std::uint64_t chains, Result& result) {
  Point& point = result.points.front();
  const Tally tally =
      simulate({study.problem(), study.model(), study.backend().describe(), study.threads()},
               experiment_for(study, point, mixes_in_time(study, result)), {.chains = chains})
          .points;
  const PointTally& own = tally.front();
  Simulated& simulated = point.simulated.emplace();
  simulated.chains = chains;
  simulated.diverged_chains = own.diverged();
  const Detail detail = study.detail(0);
  simulated.last = to_estimate(own.last.error, detail, study.problem(), study.start());
  simulated.average = to_estimate(own.average.error, detail, study.problem(), study.start());
  return {.risk = measurement_of(own.average.error.risk),
          .bias = measurement_of(own.average.bias.risk),
          .variance = measurement_of(own.average.variance.risk),
          .bias_trace = point.tail_start > 0 ? squared_norm(tally.back().last.bias) : Measurement{},
          .variance_trace = squared_norm(own.last.variance),
          .stationary_trace = measurement_of(own.stationary.trace),
          .stationary_norm = covariance_norm(own.stationary.iterates)};
}

}  // namespace

Result bounds_command(const Options& options, Purpose purpose) {
  Study study(Command::bounds, options);
  if (purpose == Purpose::report && !options.chains) study.spare_matrices();
  const std::vector<ExactPoint> exact = study.exact_moments();
  Result result = study.result(exact);
  const Measurements simulated =
      options.chains ? measure(study, *options.chains, result) : Measurements{};
  result.statements = statements(study.theory(), study.start().error, study.schedules().front(),
                                 exact.front(), simulated);
  return result;
}

}  // namespace sgdsim

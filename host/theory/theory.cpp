#include "host/theory/theory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/support/floats.hpp"
#include "host/support/limits.hpp"
#include "host/support/text.hpp"
#include "host/theory/dynamics.hpp"
#include "host/theory/law.hpp"
#include "host/theory/off_diagonal.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

/// Overflow leaves NaN where two infinities met.
double or_infinite(double value) { return std::isfinite(value) ? value : kInfinity; }

/// Rounding can take a vanishing square below zero.
double as_square(double value) { return std::max(or_infinite(value), 0.0); }

Array total_covariance(const Law& law, const State& state) {
  Array total = state.covariance[kVariance] + state.covariance[kBias] + state.covariance[kCross];
  auto variances = total.head(law.packing().dim());
  variances = variances.unaryExpr(&as_square);
  return total;
}

ExactMoments summarise(const Law& law, const State& state, bool with_covariance) {
  const Index dim = law.packing().dim();
  const auto& parts = state.covariance;
  const Array bias_squares = state.mean.square() + parts[kBias].head(dim);
  const Array covariance = total_covariance(law, state);
  return {.bias = as_square(law.risk(bias_squares)),
          .variance = as_square(law.risk(parts[kVariance])),
          .cross = or_infinite(law.risk(parts[kCross])),
          .mean = state.mean,
          .mean_square = state.mean.square() + covariance.head(dim),
          .covariance = with_covariance ? law.packing().unpack(covariance) : Matrix(),
          .bias_trace = as_square(bias_squares.sum())};
}

/// The largest eigenvalue of H^-1 M.
double norm_against_h(const WholeLaw& law, const Array& matrix) {
  const Array scale = law.eigenvalues().rsqrt();
  return law.largest_eigenvalue(
      matrix * law.packing().factors([&](Index i, Index j) { return scale[i] * scale[j]; }));
}

Constants constants_of(WholeLaw& law, std::uint64_t batch) {
  const Array& lambda = law.eigenvalues();
  const Packing& packing = law.packing();
  const double share = 1 / static_cast<double>(batch);
  const Array noise = share * law.noise();
  const Array fourth = share * law.fourth_moment(packing.diagonal(Array::Ones(lambda.size()))) +
                       (1 - share) * packing.diagonal(lambda.square());
  Constants constants{.trace_h = lambda.sum(),
                      .mu = lambda.minCoeff(),
                      .r2 = norm_against_h(law, fourth),
                      .sigma2_mle = (noise.head(lambda.size()) / lambda).sum() / 2,
                      .noise_norm = norm_against_h(law, noise),
                      .noise_trace = noise.head(lambda.size()).sum(),
                      .rho_misspec = kUndefined,
                      .max_step_size = law.max_step_size(batch)};
  if (constants.sigma2_mle > 0) {
    const auto dim = static_cast<double>(lambda.size());
    constants.rho_misspec =
        std::clamp(dim * constants.noise_norm / (2 * constants.sigma2_mle), 1.0, dim);
  }
  return constants;
}

double average_risk(const Law& law, Dynamics& motion, const Array& start, const Schedule& schedule,
                    Accuracy accuracy) {
  const Demand demand{.accuracy = accuracy, .each_coordinate = false};
  const State first = motion.iterate(start, schedule.tail_start, demand);
  return summarise(law, motion.average(first, schedule.tail_length(), demand), false).risk();
}

/// About how many products S[M] the moments take.
double products_for(const Schedule& schedule) {
  return 3 * static_cast<double>(std::min<std::uint64_t>(schedule.steps, 100));
}

/// A contour's rounding grows with the fastest direction, and buries the others.
bool is_swamped(Dynamics& dynamics, const Schedule& schedule) {
  constexpr double kMostLogGrowth = 10;
  return std::max(schedule.tail_start, schedule.tail_length()) > kMostDirectSteps &&
         static_cast<double>(schedule.steps) * dynamics.log_radius() > kMostLogGrowth;
}

}  // namespace

Theory::Theory(const Problem& problem, Algebra& algebra, Model& model, Workplace workplace)
    : problem_(problem),
      workplace_(workplace),
      law_(problem.family == Family::table ? make_table_law(problem, algebra, model, workplace)
                                           : make_design_law(problem, algebra)) {
  constexpr Index kLeastMappedSize = 4096;
  if (law_->size() > kLeastMappedSize) keep_freed_memory();
}

Theory::~Theory() = default;

const Constants& Theory::constants(std::uint64_t batch) {
  if (!constants_.contains(batch)) constants_.emplace(batch, constants_of(*law_, batch));
  return constants_.at(batch);
}

const Vector& Theory::sandwich_variance() {
  if (sandwich_variance_.size() == 0) {
    const Array sandwich = law_->noise() / law_->pairs().products;
    sandwich_variance_ =
        problem_.basis
            .variances_to_user(problem_.family == Family::table ? law_->packing().unpack(sandwich)
                                                                : Matrix(sandwich))
            .cwiseMax(0);
  }
  return sandwich_variance_;
}

Dynamics& Theory::dynamics(double step_size, std::uint64_t batch) {
  constexpr std::size_t kMostCachedEntries = std::size_t{1} << 20;
  const std::pair key(step_size, batch);
  if (!dynamics_.contains(key)) {
    if (dynamics_.size() * law_->packing().size() > kMostCachedEntries) dynamics_.clear();
    const bool stable = is_below(step_size, constants(batch).max_step_size);
    dynamics_.emplace(key, std::make_unique<Dynamics>(*law_, step_size, batch, stable));
  }
  return *dynamics_.at(key);
}

ExactPoint Theory::moments(const Vector& start, const Schedule& schedule, Detail detail) {
  constexpr Index kMostCheapDim = 64;
  Dynamics& motion = dynamics(schedule.step_size, schedule.batch);
  law_->expect_products(products_for(schedule));
  const Demand demand{.each_coordinate = detail != Detail::risks};
  State last;
  State average;
  try {
    average = motion.average(motion.iterate(start, schedule.tail_start, demand),
                             schedule.tail_length(), demand, &last);
  } catch (const InvalidInput&) {
    const double limit = constants(schedule.batch).max_step_size;
    if (is_below(schedule.step_size, limit)) throw;
    throw InvalidInput(fmt::format(
        "step {:.4g} is unstable, since it is not below the stability limit {:.4g}, and the "
        "theory's solver cannot follow it for {}; choose a smaller --step-size or fewer --steps",
        schedule.step_size, limit, counted(schedule.steps, "step")));
  }

  const bool is_table = problem_.family == Family::table;
  const bool spreads = detail != Detail::risks && !is_swamped(motion, schedule);
  const bool cheap = is_table || problem_.dim() <= kMostCheapDim;
  const bool formed =
      spreads && (detail == Detail::matrices || (cheap && !problem_.basis.is_axes()));
  ExactPoint point{summarise(*law_, last, formed), summarise(*law_, average, formed)};
  if (formed && !is_table) fill_off_diagonal(motion, start, schedule, workplace_.threads, point);
  if (spreads && problem_.basis.is_axes()) {
    point.average.weight_variance =
        problem_.basis.variances_to_user(total_covariance(*law_, average).matrix());
  } else if (formed && detail == Detail::means) {
    point.average.weight_variance = problem_.basis.variances_to_user(point.average.covariance);
    point.last.covariance = point.average.covariance = Matrix();
  }
  return point;
}

double Theory::risk(const Vector& start, const Schedule& schedule) {
  law_->expect_products(products_for(schedule));
  return average_risk(*law_, dynamics(schedule.step_size, schedule.batch), start, schedule,
                      kFullAccuracy);
}

RoughRisk Theory::rough_risk(const Vector& start, std::uint64_t batch) {
  constexpr double kProductsOfAPlan = 1000;
  law_->expect_products(kProductsOfAPlan);
  const auto sketch =
      std::make_shared<Sketch>(law_->sketch(start, batch, constants(batch).max_step_size));
  return [sketch, batch, motion = std::shared_ptr<Dynamics>()](const Schedule& schedule) mutable {
    if (!motion || motion->step().size != schedule.step_size) {
      motion = std::make_shared<Dynamics>(*sketch->law, schedule.step_size, batch, true);
    }
    return average_risk(*sketch->law, *motion, sketch->start, schedule, kRoughAccuracy);
  };
}

double Theory::risk_of_mean(const Vector& start, double step_size, std::uint64_t steps) const {
  const Array kept = law_->eigenvalues().unaryExpr(
      [&](double eigenvalue) { return retained(step_size * eigenvalue, steps); });
  return law_->risk((start.array() * kept).square());
}

/// By the back end's solver. A table has no other way, so its dynamics may hold the answer already.
Array Theory::solved_stationary(Dynamics& motion) {
  return problem_.family == Family::table ? motion.stationary()
                                          : law_->solve_stationary(motion.step());
}

StationaryMoments Theory::stationary(double step_size, std::uint64_t batch, Detail detail) {
  Dynamics& motion = dynamics(step_size, batch);
  const bool formed = detail == Detail::matrices;
  const Array covariance = formed ? solved_stationary(motion) : motion.stationary();
  return {law_->risk(covariance), covariance.head(problem_.rank()).sum(),
          formed ? law_->packing().unpack(covariance) : Matrix()};
}

double Theory::relaxation_steps(double step_size, std::uint64_t batch) {
  if (!is_below(step_size, constants(batch).max_step_size)) return kInfinity;
  const double log_radius = dynamics(step_size, batch).log_radius();
  return log_radius < 0 ? -1 / log_radius : kInfinity;
}

Rise Theory::rise(const Schedule& schedule) {
  Dynamics& motion = dynamics(schedule.step_size, schedule.batch);
  const Array at_optimum = Array::Zero(problem_.rank());
  std::vector<Array> ladder;
  for (const std::uint64_t divisor : {8, 4, 2, 1}) {
    ladder.push_back(
        motion.iterate(at_optimum, schedule.steps / divisor, {}).covariance[kVariance]);
  }
  Rise rise{.trace = as_square(ladder.back().head(problem_.rank()).sum())};
  if (rise.trace == kInfinity) return {.trace = kInfinity, .largest_fall = kUndefined};

  if (is_below(schedule.step_size, constants(schedule.batch).max_step_size)) {
    const Step& step = motion.step();
    const Array& limit = ladder.emplace_back(solved_stationary(motion));
    const Vector lost = step.decay * limit;
    const Vector gained = step.c * (law_->fourth_moment(limit) + law_->noise());
    rise.limit_trace = limit.head(problem_.rank()).sum();
    rise.limit_norm = law_->largest_eigenvalue(limit);
    rise.residual = limit.any() ? (lost - gained).stableNorm() / lost.stableNorm() : 0;
  }
  for (std::size_t k = 1; k < ladder.size(); ++k) {
    const double fall = law_->largest_eigenvalue(ladder[k - 1] - ladder[k]);
    if (fall <= 0) continue;
    rise.largest_fall = std::max(rise.largest_fall, fall / law_->largest_eigenvalue(ladder[k]));
  }
  return rise;
}

}  // namespace sgdsim

#include "host/commands/study.hpp"

#include <fmt/core.h>

#include <cmath>

#include "host/commands/schedules.hpp"
#include "host/commands/warnings.hpp"
#include "host/options/rules.hpp"
#include "host/support/limits.hpp"
#include "host/support/monitor.hpp"
#include "host/theory/statements.hpp"

namespace sgdsim {
namespace {

Problem adjusted(Problem problem, const std::function<void(Problem&)>& adjust) {
  if (adjust) adjust(problem);
  return problem;
}

bool forms_vectors(const Options& settings, const Problem& problem) {
  return !settings.risks_only && static_cast<std::uint64_t>(problem.dim()) <= kMaxMatrixDim;
}

std::string name_of_feature(const Problem& problem, Index i) {
  return problem.feature_names.empty() ? fmt::format("x{}", i + 1) : problem.feature_names[i];
}

}  // namespace

Study::Study(Command command, const Options& options, int local_rank,
             const std::function<void(Problem&)>& adjust)
    : command_(command),
      settings_(with_defaults(command, options)),
      threads_(thread_count(options)),
      opened_(open_backend(options, local_rank)),
      problem_(adjusted(make_problem(options, threads_), adjust)),
      start_(make_start(options, problem_)),
      model_(opened_.backend->load(problem_.distribution())),
      theory_(problem_, opened_.backend->algebra(), *model_,
              {threads_, opened_.backend->describe().backend != "cpu"}),
      schedules_(schedules_of(settings_, theory_)) {
  resolve_settings();
}

void Study::resolve_settings() {
  const auto takes = [&](std::string_view name) { return find_option(name).taken_by(command_); };
  if (!problem_.data) settings_.dim = problem_.dim();
  if (takes("risks_only")) settings_.risks_only = !forms_vectors(settings_, problem_);
  settings_.threads = threads_;
  settings_.backend =
      backend().describe().backend == "cpu" ? BackendChoice::cpu : BackendChoice::cuda;
  if (settings_.backend == BackendChoice::cpu) settings_.device.reset();
  // Under several batch sizes, one step as typed is several numbers.
  if (settings_.batch.size() != 1) return;
  for (StepSize& step_size : settings_.step_size) {
    step_size = resolve(step_size, theory_.constants(settings_.batch.front()));
  }
}

Detail Study::detail(std::size_t point) const {
  if (!forms_vectors(settings_, problem_)) return Detail::risks;
  if (spares_matrices_) return Detail::means;
  const bool ends_curve = point + 1 == schedules_.size() ||
                          schedules_[point + 1].steps <= schedules_[point].steps ||
                          schedules_[point + 1].batch != schedules_[point].batch;
  return settings_.curve && !ends_curve ? Detail::means : Detail::matrices;
}

std::vector<ExactPoint> Study::exact_moments() {
  // Two covariances in the eigenbasis and three in the user's; vectors, and the coefficient table.
  const auto dim = static_cast<double>(problem_.dim());
  double numbers = 0;
  for (std::size_t k = 0; k < schedules_.size(); ++k) {
    numbers += (detail(k) == Detail::risks ? 4 : 16) * dim;
    if (detail(k) == Detail::matrices) numbers += 5 * dim * dim;
  }
  require_memory(sizeof(double) * numbers, "the exact moments of these points");

  std::vector<ExactPoint> exact;
  for (std::size_t k = 0; k < schedules_.size(); ++k) {
    report_progress("theory", static_cast<double>(k) / static_cast<double>(schedules_.size()));
    exact.push_back(theory_.moments(start_.error, schedules_[k], detail(k)));
  }
  return exact;
}

Result Study::result(std::span<const ExactPoint> exact) {
  Result result;
  result.command = command_;
  result.problem = summary();
  result.settings = settings_;
  for (std::size_t k = 0; k < exact.size(); ++k) result.points.push_back(point(k, exact[k]));
  result.warnings = warnings_of(result, exact, problem_, theory_);
  result.warnings.insert(result.warnings.end(), start_.warnings.begin(), start_.warnings.end());
  return result;
}

ProblemSummary Study::summary() {
  const Constants& constants = theory_.constants(1);
  ProblemSummary summary{.dim = static_cast<std::uint64_t>(problem_.dim()),
                         .rank = static_cast<std::uint64_t>(problem_.rank()),
                         .rows = std::nullopt,
                         .data = problem_.data,
                         .features = problem_.feature_names,
                         .optimum = Vector(),
                         .trace_h = constants.trace_h,
                         .mu = constants.mu,
                         .lambda_max = problem_.eigenvalues.maxCoeff(),
                         .r2 = constants.r2,
                         .sigma2_mle = constants.sigma2_mle,
                         .rho_misspec = constants.rho_misspec,
                         .max_step_size = constants.max_step_size};
  if (problem_.family == Family::table) summary.rows = problem_.features.rows();
  if (!forms_vectors(settings_, problem_)) return summary;
  summary.optimum = problem_.optimum;
  for (auto i = static_cast<Index>(summary.features.size()); i < problem_.dim(); ++i) {
    summary.features.push_back(name_of_feature(problem_, i));
  }
  return summary;
}

Point Study::point(std::size_t index, const ExactPoint& exact) {
  interruption_point();
  const Schedule& schedule = schedules_[index];
  const Constants& constants = theory_.constants(schedule.batch);
  Point point;
  point.step_size = schedule.step_size;
  point.steps = schedule.steps;
  point.samples = schedule.steps * schedule.batch;
  point.tail_start = schedule.tail_start;
  point.batch = schedule.batch;
  point.stable = is_below(schedule.step_size, constants.max_step_size);
  point.max_step_size = constants.max_step_size;
  point.theorem1 = theorem1(constants, start_.error, schedule);
  point.minimax_rate = constants.sigma2_mle / static_cast<double>(schedule.tail_length());
  point.exact.last = estimate(exact.last, detail(index));
  point.exact.average = estimate(exact.average, detail(index));
  if (point.stable) {
    const auto [risk, trace, covariance] =
        theory_.stationary(schedule.step_size, schedule.batch, detail(index));
    point.exact.stationary = {risk, trace, in_user_coordinates(covariance)};
  }
  if (detail(index) != Detail::risks) {
    const Matrix& covariance = point.exact.average.covariance;
    point.coefficients =
        coefficients(schedule, exact.average,
                     covariance.size() > 0 ? covariance.diagonal() : exact.average.weight_variance);
  }
  return point;
}

Matrix Study::in_user_coordinates(const Matrix& covariance) const {
  return covariance.size() > 0 ? problem_.basis.covariance_to_user(covariance) : Matrix();
}

ExactEstimate Study::estimate(const ExactMoments& moments, Detail detail) const {
  ExactEstimate estimate{moments.risk(), moments.bias, moments.variance,
                         moments.cross,  Vector(),     in_user_coordinates(moments.covariance)};
  if (detail != Detail::risks) estimate.mean = start_.origin + problem_.basis.to_user(moments.mean);
  return estimate;
}

std::vector<Coefficient> Study::coefficients(const Schedule& schedule, const ExactMoments& average,
                                             const Vector& variances) {
  const Vector bias = (start_.origin - problem_.optimum) + problem_.basis.to_user(average.mean);
  const Vector& sandwich = theory_.sandwich_variance();
  const auto samples = static_cast<double>(schedule.tail_length() * schedule.batch);
  const double rows = problem_.family == Family::table ? problem_.features.rows() : kUndefined;
  std::vector<Coefficient> coefficients;
  coefficients.reserve(problem_.dim());
  for (Index i = 0; i < problem_.dim(); ++i) {
    coefficients.push_back(
        {.name = name_of_feature(problem_, i),
         .optimum = problem_.optimum[i],
         .bias = bias[i],
         .sgd_sd = variances.size() > 0 ? std::sqrt(std::max(variances[i], 0.0)) : kUndefined,
         .sandwich_se = std::sqrt(sandwich[i] / samples),
         .data_se = std::sqrt(sandwich[i] / rows)});
  }
  return coefficients;
}

}  // namespace sgdsim

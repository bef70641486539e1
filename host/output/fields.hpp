#pragma once

#include <concepts>
#include <nlohmann/json.hpp>

#include "sgdsim/sgdsim.hpp"

// The JSON's fields in order, for writers and the reader alike. Each is a member, under its own
// name. for_each_field() calls visit(name, member, written), where `written` is false for a field
// that is left out, rather than null, in this result.
namespace sgdsim {

template <class T, class Type>
concept Is = std::same_as<std::remove_const_t<T>, Type>;

#define SGDSIM_FIELD_IF(member, written) visit(#member, of.member, static_cast<bool>(written));
#define SGDSIM_FIELD(member) SGDSIM_FIELD_IF(member, true)
#define SGDSIM_FIELDS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SGDSIM_FIELD, __VA_ARGS__))
#define SGDSIM_RECORD(Type, ...) \
  void for_each_field(Is<Type> auto& of, const auto& visit) { SGDSIM_FIELDS(__VA_ARGS__) }

// clang-format off
SGDSIM_RECORD(DataSummary, name, target, left_out, dropped_rows, has_intercept)
SGDSIM_RECORD(ProblemSummary, dim, rank, rows, features, optimum, trace_h, mu, lambda_max, r2,
              sigma2_mle, rho_misspec, max_step_size, data)
SGDSIM_RECORD(Coefficient, name, optimum, bias, sgd_sd, sandwich_se, data_se)
SGDSIM_RECORD(ExactEstimate, risk, bias, variance, cross, mean, covariance)
SGDSIM_RECORD(ExactStationary, risk, trace, covariance)
SGDSIM_RECORD(Exact, last, average, stationary)
SGDSIM_RECORD(Decomposition, bias, bias_se, variance, variance_se)
// The decomposition's own fields stand beside the risk.
SGDSIM_RECORD(SimulatedEstimate, risk, risk_se, decomposition, mean, covariance)
SGDSIM_RECORD(SimulatedStationary, risk, risk_se, trace, trace_se, covariance)
SGDSIM_RECORD(SimulatedMle, risk, risk_se, singular_chains)
SGDSIM_RECORD(Timing, backend, device, architecture, backend_reason, precision, threads, ranks,
              seconds, chain_steps_per_second, stopped_by)
SGDSIM_RECORD(Statement, name, claim, value, bound, simulated, simulated_se, holds)
SGDSIM_RECORD(Recipe, step_size, steps, tail_start, batch, samples, risk)
SGDSIM_RECORD(Plan, step_size, steps, tail_start, batch, samples, risk, safe, paper,
              theorem1_samples, recommend_safe, reached, reason)
SGDSIM_RECORD(BenchCell, name, precision, dim, rows, chains, steps, chain_steps_per_second, spread,
              normals_per_second, bytes_per_second, share_of_ceiling, ratio_to_baseline, verdict)
SGDSIM_RECORD(Bench, backend, device, architecture, build, threads, cells)
SGDSIM_RECORD(Device, backend, index, name, architecture, threads, memory_bytes)
SGDSIM_RECORD(Devices, available, why_no_cuda)
// clang-format on

void for_each_field(Is<Simulated> auto& of, const auto& visit) {
  SGDSIM_FIELDS(chains, diverged_chains, last, average)
  SGDSIM_FIELD_IF(stationary, of.stationary)
  SGDSIM_FIELD_IF(mle, of.mle)
}

void for_each_field(Is<Point> auto& of, const auto& visit) {
  SGDSIM_FIELDS(step_size, steps, samples, tail_start, batch, stable, max_step_size, coefficients,
                theorem1, minimax_rate, exact)
  SGDSIM_FIELD_IF(simulated, of.simulated)
  SGDSIM_FIELD_IF(verdict, of.verdict)
  SGDSIM_FIELD_IF(reason, of.verdict)
}

void for_each_field(Is<Result> auto& of, const auto& visit) {
  SGDSIM_FIELD(command)
  SGDSIM_FIELD_IF(problem, of.problem)
  SGDSIM_FIELDS(settings, warnings)
  SGDSIM_FIELD_IF(points, !of.points.empty())
  SGDSIM_FIELD_IF(statements, !of.statements.empty())
  SGDSIM_FIELD_IF(timing, of.timing)
  SGDSIM_FIELD_IF(plan, of.plan)
  SGDSIM_FIELD_IF(bench, of.bench)
}

#undef SGDSIM_FIELDS
#undef SGDSIM_RECORD
#undef SGDSIM_FIELD
#undef SGDSIM_FIELD_IF

template <class T>
concept Record = requires(T& of) {
  for_each_field(of, nullptr);
};

}  // namespace sgdsim

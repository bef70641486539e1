#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "host/problem/problem.hpp"
#include "host/problem/schedule.hpp"
#include "kernels/backend/backend.hpp"

// The exact theory. Vectors and matrices are of the error e = w - w*, in H's eigenbasis.
namespace sgdsim {

class Dynamics;
class WholeLaw;

/// Whether a step is under a computed limit by more than that limit's rounding. It is stable if it
/// is so under Constants::max_step_size.
inline bool is_below(double step_size, double limit) { return step_size < limit * (1 - 1e-13); }

/// The paper's constants, with gradients averaged over one batch.
struct Constants {
  double trace_h = 0;
  double mu = 0;
  double r2 = 0;             ///< The least R^2 with S_b[I] <= R^2 H.
  double sigma2_mle = 0;     ///< tr(H^-1 Sigma) / (2 B).
  double noise_norm = 0;     ///< The largest eigenvalue of H^-1 Sigma / B.
  double noise_trace = 0;    ///< tr Sigma / B.
  double rho_misspec = 0;    ///< NaN without noise.
  double max_step_size = 0;  ///< Second moments converge exactly below this.
};

/// Figures that overflow f64 are infinite.
struct ExactMoments {
  double bias = 0;
  double variance = 0;
  double cross = 0;
  Vector mean;         ///< E e.
  Vector mean_square;  ///< E e_i^2.
  /// Centred on the mean. Only with Detail::matrices, and not once an unstable step's growth has
  /// swamped the small entries.
  Matrix covariance;
  double bias_trace = 0;  ///< E|u|^2, where u is the chain without noise.
  /// Var w_i, in the user's coordinates. It stands in for the tail average's covariance at
  /// Detail::means, where that costs little.
  Vector weight_variance{};

  [[nodiscard]] double risk() const { return bias + variance + cross; }
};

struct ExactPoint {
  ExactMoments last;
  ExactMoments average;
};

struct StationaryMoments {
  double risk = 0;
  double trace = 0;
  Matrix covariance;  ///< C_inf; only with Detail::matrices.
};

/// How the covariance C_k of a chain started at w* rises. Its limit is C_inf.
struct Rise {
  double trace = 0;         ///< tr C_T.
  double largest_fall = 0;  ///< In any direction, relative, from T/8 to T/4, T/2, T and C_inf.
  double limit_trace = kUndefined;
  double limit_norm = kUndefined;  ///< The largest eigenvalue of C_inf.
  double residual = kUndefined;    ///< Of C_inf's equation, relative to its sides.
};

/// Where the theory's work runs.
struct Workplace {
  int threads = 1;
  bool on_gpu = false;
};

using RoughRisk = std::function<double(const Schedule&)>;

class Theory {
 public:
  /// The problem, the algebra and the model outlive it.
  Theory(const Problem& problem, Algebra& algebra, Model& model, Workplace workplace = {});
  ~Theory();

  const Constants& constants(std::uint64_t batch);
  /// The diagonal of H^-1 Sigma H^-1, in the user's coordinates.
  const Vector& sandwich_variance();

  ExactPoint moments(const Vector& start, const Schedule& schedule, Detail detail);
  /// The tail average's risk alone.
  double risk(const Vector& start, const Schedule& schedule);
  /// The same to about four digits, from one start and at stable steps. It is for searches: a call
  /// takes about a millisecond, however large the problem is.
  RoughRisk rough_risk(const Vector& start, std::uint64_t batch);
  /// The risk of the mean of w_T. Up to half the stability limit, no average of earlier iterates
  /// has less, at this step size or a smaller one.
  [[nodiscard]] double risk_of_mean(const Vector& start, double step_size,
                                    std::uint64_t steps) const;

  /// The step is below the stability limit.
  StationaryMoments stationary(double step_size, std::uint64_t batch, Detail detail);
  /// How many steps shrink the slowest second moment by a factor e; infinite if unstable.
  double relaxation_steps(double step_size, std::uint64_t batch);
  Rise rise(const Schedule& schedule);

 private:
  Dynamics& dynamics(double step_size, std::uint64_t batch);
  Eigen::ArrayXd solved_stationary(Dynamics& motion);

  const Problem& problem_;
  Workplace workplace_;
  std::unique_ptr<WholeLaw> law_;
  std::map<std::uint64_t, Constants> constants_;
  std::map<std::pair<double, std::uint64_t>, std::unique_ptr<Dynamics>> dynamics_;
  Vector sandwich_variance_;
};

}  // namespace sgdsim

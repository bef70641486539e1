#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/commands/backends.hpp"
#include "host/problem/problem.hpp"
#include "host/problem/schedule.hpp"
#include "host/theory/theory.hpp"
#include "sgdsim/options.hpp"
#include "sgdsim/result.hpp"

namespace sgdsim {

/// What every command builds on: the problem on its back end, and the points that were asked for.
class Study {
 public:
  /// `adjust` sees the problem before anything else does.
  Study(Command command, const Options& options, int local_rank = 0,
        const std::function<void(Problem&)>& adjust = {});

  /// The options, with their defaults.
  [[nodiscard]] const Options& settings() const { return settings_; }

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Start& start() const { return start_; }
  [[nodiscard]] Backend& backend() { return *opened_.backend; }
  [[nodiscard]] const std::string& why_not_cuda() const { return opened_.why_not_cuda; }
  [[nodiscard]] Model& model() { return *model_; }
  [[nodiscard]] Theory& theory() { return theory_; }

  /// For each batch size, each step size and each horizon, in the order typed. `inspect` and `plan`
  /// have none.
  [[nodiscard]] const std::vector<Schedule>& schedules() const { return schedules_; }
  /// How much is formed at schedules()[point].
  [[nodiscard]] Detail detail(std::size_t point) const;
  /// Forms no matrix that the table of coefficients can do without.
  void spare_matrices() { spares_matrices_ = problem_.basis.is_axes(); }

  /// One for each schedule.
  std::vector<ExactPoint> exact_moments();

  /// The problem, the resolved settings, and a Point with its warnings for each of
  /// exact_moments(). A command that simulates resolves the simulation's own settings.
  Result result(std::span<const ExactPoint> exact = {});

 private:
  void resolve_settings();
  ProblemSummary summary();
  Point point(std::size_t index, const ExactPoint& exact);
  [[nodiscard]] Matrix in_user_coordinates(const Matrix& covariance) const;
  [[nodiscard]] ExactEstimate estimate(const ExactMoments& moments, Detail detail) const;
  std::vector<Coefficient> coefficients(const Schedule& schedule, const ExactMoments& average,
                                        const Vector& variances);

  Command command_;
  Options settings_;
  int threads_;
  OpenBackend opened_;
  Problem problem_;
  Start start_;
  std::unique_ptr<Model> model_;
  Theory theory_;
  std::vector<Schedule> schedules_;
  bool spares_matrices_ = false;
};

}  // namespace sgdsim

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/check/tails.hpp"
#include "host/problem/problem.hpp"
#include "host/theory/theory.hpp"
#include "kernels/backend/backend.hpp"

namespace sgdsim {

/// How far rounding may have moved each coordinate of another program's weights, at most.
struct SavedRounding {
  Array weights;                ///< By its updates, and by the digits that it saved.
  Array sum;                    ///< By a plain running sum, if that is how it formed an average.
  bool has_all_digits = false;  ///< Those of f64.
};

/// What both witnesses say of one point. One estimate may be null: it was not simulated.
struct Evidence {
  Schedule schedule;
  double max_step_size = 0;  ///< At the schedule's batch size.
  const ExactPoint* exact = nullptr;
  const Moments* last = nullptr;
  const Moments* average = nullptr;
  std::optional<SavedRounding> last_rounding{};
  std::optional<SavedRounding> average_rounding{};
  bool out_of_time = false;  ///< Whether --max-seconds is why there are no more chains.
};

struct Judgement {
  Verdict verdict = Verdict::inconclusive;
  std::string reason;
};

/// Holds simulated moments to exact ones.
class Checker {
 public:
  /// The problem outlives it. `start` is e_0.
  Checker(const Problem& problem, const Vector& start);

  /// One judgement for each point. The false-alarm rate holds for all of them together.
  [[nodiscard]] std::vector<Judgement> judge(Precision precision,
                                             std::span<const Evidence> points) const;

  /// Whether the standard error of the tail average's risk means anything here. It reads no exact
  /// moment, so a stopping rule may use it.
  [[nodiscard]] bool has_finite_variance(const Schedule& schedule, double max_step_size,
                                         const Moments& average) const;

  /// f32 where its rounding is far below the Monte Carlo error of this many chains at every point.
  /// It reads only the points' schedules and exact moments.
  [[nodiscard]] Precision sufficient_precision(std::span<const Evidence> points,
                                               std::uint64_t chains) const;

 private:
  const Problem& problem_;
  Vector start_;
  Tails tails_;
};

}  // namespace sgdsim

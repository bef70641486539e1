#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "host/theory/contour.hpp"
#include "host/theory/law.hpp"

namespace sgdsim {

/// The first two moments of an iterate or an average. Covariances are evolved centred, so a large
/// mean cannot cancel them.
struct State {
  Array mean;
  std::array<Array, kParts.size()> covariance;
};

/// How much a caller needs of a state.
struct Demand {
  Accuracy accuracy = kFullAccuracy;
  bool each_coordinate = true;  ///< False where only the risks matter.
};

/// Turns the z-transform of the iterates' covariance into that of their running sum's.
class WindowFactor {
 public:
  WindowFactor(Complex shift, const Array& a)
      : inverse_shift_(1.0 / shift), z_plus_one_(shift + 2.0), poles_((shift + a).inverse()) {}

  /// (z^2 - p_i p_j) / ((z - 1) (z - p_i) (z - p_j)), where p = 1 - a and drift = 1 - p_i p_j.
  Complex operator()(Index i, Index j, double drift) const {
    return (z_plus_one_ + drift * inverse_shift_) * poles_[i] * poles_[j];
  }

 private:
  Complex inverse_shift_;
  Complex z_plus_one_;
  ComplexArray poles_;
};

/// How the moments move at one step size and batch size, at a cost that does not grow with time.
class Dynamics {
 public:
  /// The law outlives it.
  Dynamics(Law& law, double step_size, std::uint64_t batch, bool stable);

  [[nodiscard]] const Step& step() const { return step_; }
  /// log r, where r is the spectral radius of the second moment's update.
  double log_radius();
  /// C_inf, at a stable step.
  const Array& stationary();

  /// The iterate after this many updates.
  State iterate(const Array& start, std::uint64_t steps, const Demand& demand);
  /// The mean of `length` iterates from `first`. It also finds the iterate after them, if asked.
  State average(const State& first, std::uint64_t length, const Demand& demand,
                State* following = nullptr);

  /// For sums over a window of this length, which is more than kMostDirectSteps.
  Contour window_contour(std::uint64_t length, Accuracy accuracy);

 private:
  /// One part of the covariance, at the start of a stretch of steps.
  struct Origin {
    Part part;
    const Array& mean;
    const Array& covariance;
  };

  /// One part, across a stretch.
  struct Stretch {
    Array end;
    Array size;  ///< Of the terms that were summed for the end's diagonal: rounding scales with it.
    Array window;  ///< The covariance of the sum of the iterates before the end.
  };

  Array advance(const Origin& origin, std::uint64_t steps, const State& known,
                const Demand& demand);
  [[nodiscard]] bool is_accurate(Part part, const Stretch& stretch, const State& known,
                                 const Demand& demand, double most_cancellation) const;

  Stretch traverse(const Origin& origin, std::uint64_t steps, bool with_window, Accuracy accuracy);
  Stretch recur(const Origin& origin, std::uint64_t steps, bool with_window);
  Stretch integrate(const Origin& origin, const Contour& contour, bool with_window);
  ComplexArray transform(const Origin& origin, const Feed& feed, const Node& node);
  [[nodiscard]] Feed feed_of(const Origin& origin) const;
  Array source(Part part, const Array& feed);

  [[nodiscard]] bool is_inert(const Origin& origin) const;
  [[nodiscard]] bool is_stationary(const Origin& origin) const;
  double log_largest_ratio(Part part);
  [[nodiscard]] Stretch uniform_stretch(double entry) const;
  [[nodiscard]] Array mean_after(const Array& mean, std::uint64_t steps) const;

  Law& law_;
  Step step_;
  bool stable_;
  double most_negative_;  ///< No geometric ratio lies below minus this.
  std::optional<double> log_radius_;
  Array stationary_;
};

}  // namespace sgdsim

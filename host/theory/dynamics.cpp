#include "host/theory/dynamics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/support/floats.hpp"
#include "host/support/monitor.hpp"

namespace sgdsim {
namespace {

/// How many times larger than a sum its terms may be, before it is redone in shorter pieces.
constexpr double kMostCancellation = 1e6;
/// A window's contour gives the iterate that follows for nothing, but is not centred for it.
constexpr double kMostCancellationInWindow = 1e4;

/// mean_i factor(a_i), where a zero mean stays zero even if the factor overflows.
template <typename Factor>
Array scaled(const Array& mean, const Array& a, const Factor& factor) {
  return mean.binaryExpr(a, [&](double m, double rate) { return m == 0 ? 0 : m * factor(rate); });
}

}  // namespace

Dynamics::Dynamics(Law& law, double step_size, std::uint64_t batch, bool stable)
    : law_(law),
      step_(law.step(step_size, batch)),
      stable_(stable),
      most_negative_(std::max(step_.decay.maxCoeff(), step_.a.maxCoeff()) - 1) {}

double Dynamics::log_radius() {
  constexpr double kLeastRadius = std::numeric_limits<double>::epsilon();
  constexpr double kVastRate = 1e3;    // r >= (1 - a)^2 then overflows on any contour.
  constexpr double kTinyRate = 1e-50;  // Its square is then lost beside it.
  if (!log_radius_) {
    if (step_.a.maxCoeff() > kVastRate) {
      log_radius_ = kInfinity;
    } else if (stable_ && step_.a.minCoeff() < kTinyRate) {
      log_radius_ = -step_.decay.minCoeff();
    } else {
      log_radius_ = std::log1p(std::max(law_.growth(step_), kLeastRadius - 1));
    }
  }
  return *log_radius_;
}

const Array& Dynamics::stationary() {
  if (stationary_.size() == 0) stationary_ = law_.stationary(step_);
  return stationary_;
}

State Dynamics::iterate(const Array& start, std::uint64_t steps, const Demand& demand) {
  constexpr double kForgottenLog = -80;
  const Array zero = Array::Zero(law_.size());
  const bool settled = stable_ && steps > kMostDirectSteps &&
                       static_cast<double>(steps) * log_radius() < kForgottenLog;
  State state{mean_after(start, steps), {}};
  for (const Part part : kParts) {
    state.covariance[part] = part == kVariance && settled
                                 ? stationary()
                                 : advance({part, start, zero}, steps, state, demand);
  }
  return state;
}

State Dynamics::average(const State& first, std::uint64_t length, const Demand& demand,
                        State* following) {
  const auto n = static_cast<double>(length);
  State average{scaled(first.mean, step_.a, [&](double a) { return mean_retained(a, length); }),
                {}};
  if (following != nullptr) following->mean = mean_after(first.mean, length);
  for (const Part part : kParts) {
    const Origin origin{part, first.mean, first.covariance[part]};
    const Stretch stretch = traverse(origin, length, true, demand.accuracy);
    average.covariance[part] = stretch.window / (n * n);
    if (following == nullptr) continue;
    following->covariance[part] =
        is_accurate(part, stretch, *following, demand, kMostCancellationInWindow)
            ? stretch.end
            : advance(origin, length, *following, demand);
  }
  return average;
}

Contour Dynamics::window_contour(std::uint64_t length, Accuracy accuracy) {
  return talbot_contour(length, log_largest_ratio(kVariance), most_negative_, accuracy);
}

// A contour's terms fade at the slowest rate, so they cancel where faster directions have decayed
// far below it. Shorter pieces then take that decay a little at a time. `known` holds the mean and
// the earlier parts, at the end.
Array Dynamics::advance(const Origin& origin, std::uint64_t steps, const State& known,
                        const Demand& demand) {
  constexpr std::uint64_t kMostPieces = 128;
  for (std::uint64_t pieces = 1;; pieces *= 2) {
    Stretch stretch{origin.covariance, {}, {}};
    Array mean = origin.mean;
    for (std::uint64_t piece = 0; piece < pieces; ++piece) {
      const std::uint64_t length = (steps + piece) / pieces;
      stretch = traverse({origin.part, mean, stretch.end}, length, false, demand.accuracy);
      if (piece + 1 < pieces) mean = mean_after(mean, length);
    }
    if (pieces == kMostPieces ||
        is_accurate(origin.part, stretch, known, demand, kMostCancellation)) {
      return stretch.end;
    }
  }
}

bool Dynamics::is_accurate(Part part, const Stretch& stretch, const State& known,
                           const Demand& demand, double most_cancellation) const {
  constexpr double kUnderflow = 1e-290;
  if (part == kVariance || !stretch.end.allFinite()) return true;  // Cov v only ever rises.
  const Index dim = law_.packing().dim();
  const Array error = stretch.size / most_cancellation - kUnderflow;
  Array diagonal = stretch.end.head(dim).abs();
  const double own_risk = law_.risk(diagonal + known.mean.square());
  for (int earlier = 0; earlier < part; ++earlier) {
    diagonal += known.covariance[earlier].head(dim).abs();
  }
  // The bias is reported on its own scale. The cross term has either sign, and so has none.
  const double risk = part == kBias ? own_risk : law_.risk(diagonal + known.mean.square());
  return !(law_.risk(error) > risk || (demand.each_coordinate && (error > diagonal).any()));
}

Dynamics::Stretch Dynamics::traverse(const Origin& origin, std::uint64_t steps, bool with_window,
                                     Accuracy accuracy) {
  if (is_inert(origin)) return uniform_stretch(0);
  if (!origin.covariance.allFinite()) return uniform_stretch(kInfinity);
  if (steps <= kMostDirectSteps) return recur(origin, steps, with_window);
  const Contour contour =
      with_window ? window_contour(steps, accuracy)
                  : talbot_contour(steps, log_largest_ratio(origin.part), most_negative_, accuracy);
  if (contour.scale == 0 || contour.scale == kInfinity) return uniform_stretch(contour.scale);
  return integrate(origin, contour, with_window);
}

Dynamics::Stretch Dynamics::recur(const Origin& origin, std::uint64_t steps, bool with_window) {
  const Packing& packing = law_.packing();
  const Array retention = 1 - step_.a;
  Stretch stretch = uniform_stretch(0);
  Array& covariance = stretch.end = origin.covariance;
  Feed feed = feed_of(origin);
  // The covariance of the next iterate with the sum of those before it, and its transpose.
  Array lagged = stretch.window;
  Array transposed = stretch.window;
  for (std::uint64_t k = 0; k < steps; ++k) {
    interruption_point();
    if (with_window) {
      packing.for_each([&](Index place, Index i, Index j) {
        stretch.window[place] += lagged[place] + transposed[place] + covariance[place];
        lagged[place] = retention[i] * (lagged[place] + covariance[place]);
        transposed[place] = retention[j] * (transposed[place] + covariance[place]);
      });
    }
    covariance += step_.c * (law_.fourth_moment_in(origin.part, covariance) +
                             source(origin.part, feed.first)) -
                  step_.decay * covariance;
    feed.first *= 1 - feed.loss;
  }
  return stretch;
}

Dynamics::Stretch Dynamics::integrate(const Origin& origin, const Contour& contour,
                                      bool with_window) {
  const Packing& packing = law_.packing();
  Stretch stretch = uniform_stretch(0);
  const Feed feed = feed_of(origin);
  for (const Node& node : contour.nodes) {
    interruption_point();
    ComplexArray term = transform(origin, feed, node);
    term *= node.weight;
    stretch.end += term.imag();
    stretch.size += term.head(packing.dim()).real().abs() + term.head(packing.dim()).imag().abs();
    if (!with_window) continue;
    const WindowFactor factor(node.shift, step_.a);
    packing.for_each([&](Index place, Index i, Index j) {
      stretch.window[place] += (term[place] * factor(i, j, step_.drift[place])).imag();
    });
  }
  for (Array* sum : {&stretch.end, &stretch.size, &stretch.window}) *sum *= contour.scale;
  return stretch;
}

Feed Dynamics::feed_of(const Origin& origin) const {
  if (origin.part == kVariance) return {Array::Ones(1), Array::Zero(1)};
  if (origin.part == kBias) return law_.bias_feed(step_, origin.mean);
  return {origin.mean, step_.a};
}

/// This part of the gradient's covariance at the mean error.
Array Dynamics::source(Part part, const Array& feed) {
  if (part == kVariance) return feed[0] * law_.noise();
  if (part == kBias) return law_.sampling_covariance(feed);
  return -2 * law_.skew(feed);
}

/// The z-transform of a part.
ComplexArray Dynamics::transform(const Origin& origin, const Feed& feed, const Node& node) {
  if (is_stationary(origin)) return origin.covariance * (1.0 / node.shift);
  ComplexArray fed = apply_to_parts([&](const Array& part) { return source(origin.part, part); },
                                    feed.first * (node.shift + feed.loss).inverse());
  fed = origin.covariance + step_.c * fed;
  return law_.solve(origin.part, step_, node.shift, fed, node.tolerance);
}

bool Dynamics::is_inert(const Origin& origin) const {
  if (origin.covariance.any()) return false;
  if (origin.part == kVariance) return !law_.noise().any();
  return !origin.mean.any() || (origin.part == kCross && !law_.is_skewed());
}

bool Dynamics::is_stationary(const Origin& origin) const {
  return origin.part == kVariance && stationary_.size() > 0 &&
         (origin.covariance == stationary_).all();
}

/// A contour centred on a part's slowest sequence keeps relative accuracy, in decay and in growth.
double Dynamics::log_largest_ratio(Part part) {
  if (part == kVariance) return stable_ ? 0 : std::max(log_radius(), 0.0);
  if (part == kBias) return log_radius();
  return std::max(
      {log_radius(), log_retained(step_.a.minCoeff()), log_retained(step_.a.maxCoeff())});
}

Dynamics::Stretch Dynamics::uniform_stretch(double entry) const {
  return {Array::Constant(law_.size(), entry), Array::Zero(law_.packing().dim()),
          Array::Constant(law_.size(), entry)};
}

Array Dynamics::mean_after(const Array& mean, std::uint64_t steps) const {
  return scaled(mean, step_.a, [steps](double a) { return retained(a, steps); });
}

}  // namespace sgdsim

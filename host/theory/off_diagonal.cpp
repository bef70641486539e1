#include "host/theory/off_diagonal.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/support/tasks.hpp"

namespace sgdsim {
namespace {

/// Entry (i, j), for e_0i e_0j = 1. Each step multiplies the product of the means by 1 - drift, and
/// the second moment by 1 - drift + sampling.
struct Entry {
  Entry(const Array& a, double batch, Index row, Index column)
      : i(row), j(column), drift(a[i] + a[j] - a[i] * a[j]), sampling(a[i] * a[j] / batch) {}

  /// The difference of those two powers.
  [[nodiscard]] double covariance(std::uint64_t k) const {
    const double excess = sampling / (1 - drift);
    if (!(std::abs(excess) < 0.5)) return retained(drift - sampling, k) - retained(drift, k);
    const double log_ratio = static_cast<double>(k) * std::log1p(excess);
    return log_ratio > 0 ? -retained(drift - sampling, k) * std::expm1(-log_ratio)
                         : retained(drift, k) * std::expm1(log_ratio);
  }

  Index i;
  Index j;
  double drift;
  double sampling;
};

/// The covariance of the tail average, one entry at a time.
class Window {
 public:
  Window(Dynamics& dynamics, const Schedule& schedule)
      : a_(dynamics.step().a), first_(schedule.tail_start), length_(schedule.tail_length()) {
    if (length_ <= kMostDirectSteps) return;
    contour_ = dynamics.window_contour(length_, kFullAccuracy);
    for (const Node& node : contour_.nodes) factors_.emplace_back(node.shift, a_);
  }

  [[nodiscard]] double covariance(const Entry& entry) const {
    const double means = retained(entry.drift, first_);
    const double covariance = entry.covariance(first_);
    if (means == 0 && covariance == 0) return 0;
    const auto n = static_cast<double>(length_);
    return (factors_.empty() ? recur(entry, means, covariance)
                             : integrate(entry, means, covariance)) /
           (n * n);
  }

 private:
  [[nodiscard]] double recur(const Entry& entry, double means, double covariance) const {
    double sum = 0;
    double lagged = 0;
    double transposed = 0;
    for (std::uint64_t k = 0; k < length_; ++k) {
      sum += lagged + transposed + covariance;
      lagged = (1 - a_[entry.i]) * (lagged + covariance);
      transposed = (1 - a_[entry.j]) * (transposed + covariance);
      covariance = (1 - entry.drift + entry.sampling) * covariance + entry.sampling * means;
      means *= 1 - entry.drift;
    }
    return sum;
  }

  [[nodiscard]] double integrate(const Entry& entry, double means, double covariance) const {
    double sum = 0;
    for (std::size_t k = 0; k < factors_.size(); ++k) {
      const Node& node = contour_.nodes[k];
      const Complex pole = node.shift + entry.drift;
      const Complex transform =
          (covariance * pole + entry.sampling * means) / (pole * (pole - entry.sampling));
      sum += (node.weight * transform * factors_[k](entry.i, entry.j, entry.drift)).imag();
    }
    return contour_.scale * sum;
  }

  const Array& a_;
  std::uint64_t first_;
  std::uint64_t length_;
  Contour contour_{};
  std::vector<WindowFactor> factors_;
};

}  // namespace

void fill_off_diagonal(Dynamics& dynamics, const Vector& start, const Schedule& schedule,
                       int threads, ExactPoint& point) {
  const Index dim = start.size();
  const Window window(dynamics, schedule);
  Matrix& last = point.last.covariance;
  Matrix& average = point.average.covariance;
  for_each_task(dim, threads, [&](Index j) {
    for (Index i = j + 1; i < dim; ++i) {
      const double product = start[i] * start[j];
      if (product == 0) continue;
      const Entry entry(dynamics.step().a, static_cast<double>(schedule.batch), i, j);
      last(i, j) = last(j, i) = product * entry.covariance(schedule.steps);
      average(i, j) = average(j, i) = product * window.covariance(entry);
    }
  });
}

}  // namespace sgdsim

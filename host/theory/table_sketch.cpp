#include "host/theory/table_sketch.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "host/problem/factorisations.hpp"
#include "host/support/tasks.hpp"
#include "host/theory/contour.hpp"
#include "host/theory/eigenvalues.hpp"
#include "host/theory/mean_skeleton.hpp"
#include "host/theory/resolvent.hpp"

namespace sgdsim {
namespace {

/// Packed matrices in columns, with zero diagonals. They are orthonormal, and M -> HM + MH does not
/// mix them. M -> HMH does: it is diag(spectrum.products) plus `mixing`, which is positive
/// semi-definite.
struct Directions {
  Matrix columns;
  PairSpectrum spectrum;
  Matrix mixing;
};

/// A risk is <A, source>, where A solves the same equation for what the risk reads: H for an
/// iterate, and H / (rate + H) for a long window. Galerkin's method on a space that holds A is thus
/// exact for every source. This spans the A of all rates and step sizes.
Matrix span_of_adjoints(Law& law, double max_step_size, std::uint64_t batch, int threads) {
  constexpr Index kMostDirections = 128;
  constexpr double kRateStride = 8;
  constexpr double kTolerance = 1e-4;
  const Array& lambda = law.eigenvalues();
  Span span(law.pairs().products / law.pairs().products.maxCoeff(), kMostDirections, threads);
  for (const double share : {0.999, 0.7, 0.2}) {
    const Step step = law.step(share * max_step_size, batch);
    for (double rate = lambda.minCoeff() / 1e3; rate < lambda.sum() * 30; rate *= kRateStride) {
      for (const Array& reading : {lambda, Array(lambda / (rate + lambda))}) {
        if (span.is_full()) return span.all();
        const ComplexArray source = law.packing().diagonal(reading);
        Array adjoint = law.solve(kVariance, step, step.size * rate, source, kTolerance).real();
        const double whole = span.norm(adjoint);
        adjoint.head(lambda.size()) = 0;
        span.remove_from(adjoint);
        const double fresh = span.norm(adjoint);
        if (fresh > kTolerance * whole) span.add(adjoint / fresh);
      }
    }
  }
  return span.all();
}

Directions unmixed(const Matrix& spanning, const PairSpectrum& pairs) {
  if (spanning.cols() == 0) return {spanning, {}, {}};
  Span orthonormal(Array::Ones(spanning.rows()), spanning.cols(), 1);
  for (Array column : spanning.colwise()) {
    orthonormal.remove_from(column);
    orthonormal.add(column / orthonormal.norm(column));
  }
  const auto basis = orthonormal.all();
  const auto projected = [](const Array& factors, const auto& columns) -> Matrix {
    return columns.transpose() * (factors.matrix().asDiagonal() * columns);
  };
  Matrix rotation = projected(pairs.sums, basis);
  lapack::diagonalise(rotation);
  Directions directions{basis * rotation, {}, {}};
  directions.spectrum.sums = projected(pairs.sums, directions.columns).diagonal();

  constexpr double kLeastShare = 1e-9;
  Matrix& mixing = directions.mixing = projected(pairs.products, directions.columns);
  const Vector scale = mixing.diagonal().array().rsqrt();
  const double share = -largest_eigenvalue(-(scale.asDiagonal() * mixing * scale.asDiagonal()));
  directions.spectrum.products = std::max(share, kLeastShare) * mixing.diagonal();
  mixing.diagonal() -= directions.spectrum.products.matrix();
  return directions;
}

/// With q the coordinates of xx', S is E[qq'], Sigma is E[eta^2 q] and K is E[eta qx']. The mean's
/// square is not projected, since its flat directions can be vastly larger than its steep ones. The
/// bias is fed by the square of the mean's skeleton instead.
class SketchLaw final : public Law {
 public:
  SketchLaw(const Law& whole, const Problem& table, Directions directions, MeanSkeleton skeleton,
            std::uint64_t batch, int threads)
      : Law(whole.eigenvalues(), true, directions.spectrum),
        whole_packing_(whole.packing()),
        directions_(std::move(directions.columns)),
        skeleton_(std::move(skeleton)),
        feed_packing_(skeleton_.interpolation.cols(), false),
        noise_(size()),
        fourth_(Matrix::Zero(size(), size())),
        skew_(Matrix::Zero(size(), table.rank())),
        sampling_(-feed_of_h()),
        resolvents_(kParts.size(), {pairs(), std::bind_front(&SketchLaw::fourth_moment, this),
                                    kBasisCapacity, 1}) {
    constexpr Index kRowsAtOnce = 2048;
    noise_ << whole.noise().head(table.rank()), directions_.transpose() * whole.noise().matrix();
    // A batch adds (B - 1) HMH to S. Without all of it, a stable step could be unstable here.
    fourth_.bottomRightCorner(directions_.cols(), directions_.cols()) =
        static_cast<double>(batch - 1) * directions.mixing;
    const Index rows = table.features.rows();
    for (Index first = 0; first < rows; first += kRowsAtOnce) {
      const Index count = std::min(kRowsAtOnce, rows - first);
      const Matrix x = table.features.middleRows(first, count);
      const Matrix q = coordinates_of_rows(x, threads);
      const Matrix shares = q.transpose() / rows;
      fourth_ += shares * q;
      skew_ += shares * (table.residuals.segment(first, count).asDiagonal() * x);
      sampling_ += shares * squares_of_rows(x * skeleton_.interpolation);
    }
  }

  [[nodiscard]] const Array& noise() const override { return noise_; }
  Array fourth_moment(const Array& moment) override { return fourth_ * moment.matrix(); }

  [[nodiscard]] Feed bias_feed(const Step& step, const Array& mean) const override {
    const Array a = step.a(skeleton_.coordinates);
    return {feed_packing_.outer(mean(skeleton_.coordinates)),
            feed_packing_.factors([&](Index i, Index j) { return a[i] + a[j] - a[i] * a[j]; })};
  }

  Array sampling_covariance(const Array& feed) override { return sampling_ * feed.matrix(); }
  [[nodiscard]] bool is_skewed() const override { return noise_.any(); }
  Array skew(const Array& mean) override { return skew_ * mean.matrix(); }

  ComplexArray solve(Part part, const Step& step, Complex shift, const ComplexArray& source,
                     double tolerance) override {
    return resolvents_[part].solve(step, shift, source, tolerance);
  }

  Array stationary(const Step& step) override {
    return solve(kVariance, step, 0, step.c * noise_, kRoughAccuracy.tolerance).real();
  }

  double growth(const Step& step) override {
    return growth_by_lanczos(step, std::bind_front(&SketchLaw::fourth_moment, this));
  }

 private:
  static constexpr Index kBasisCapacity = 48;

  [[nodiscard]] Matrix direction(Index k) const {
    return whole_packing_.unpack(directions_.col(k));
  }

  /// Takes a feed to the coordinates of HMH.
  [[nodiscard]] Matrix feed_of_h() const {
    const Matrix images = eigenvalues().matrix().asDiagonal() * skeleton_.interpolation;
    Matrix map(size(), feed_packing_.size());
    map.topRows(images.rows()) = squares_of_rows(images);
    for (Index k = 0; k < directions_.cols(); ++k) {
      map.row(images.rows() + k) =
          feed_packing_.pack(Matrix(images.transpose() * direction(k) * images));
    }
    return map;
  }

  [[nodiscard]] Matrix squares_of_rows(const Matrix& rows) const {
    Matrix squares(rows.rows(), feed_packing_.size());
    feed_packing_.for_each([&](Index place, Index i, Index j) {
      squares.col(place) = Packing::scale(i, j) * rows.col(i).cwiseProduct(rows.col(j));
    });
    return squares;
  }

  [[nodiscard]] Matrix coordinates_of_rows(const Matrix& x, int threads) const {
    Matrix q(x.rows(), size());
    q.leftCols(x.cols()) = x.cwiseAbs2();
    for_each_task(directions_.cols(), threads, [&](Index k) {
      const Matrix half = x * direction(k).triangularView<Eigen::Lower>();
      q.col(x.cols() + k) = 2 * half.cwiseProduct(x).rowwise().sum();
    });
    return q;
  }

  Packing whole_packing_;
  Matrix directions_;
  MeanSkeleton skeleton_;
  Packing feed_packing_;
  Array noise_;
  Matrix fourth_;
  Matrix skew_;
  Matrix sampling_;
  std::vector<Resolvent> resolvents_;
};

}  // namespace

std::unique_ptr<Law> make_table_sketch(Law& whole, const Problem& table, const Vector& start,
                                       double max_step_size, std::uint64_t batch, int threads) {
  return std::make_unique<SketchLaw>(
      whole, table, unmixed(span_of_adjoints(whole, max_step_size, batch, threads), whole.pairs()),
      MeanSkeleton(whole.eigenvalues(), start, max_step_size), batch, threads);
}

}  // namespace sgdsim

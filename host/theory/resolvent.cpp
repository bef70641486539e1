#include "host/theory/resolvent.hpp"

#include <cmath>
#include <utility>

#include "host/support/monitor.hpp"
#include "host/theory/solver.hpp"

namespace sgdsim {
namespace {

using ComplexVector = Eigen::VectorXcd;

Matrix parts_of(const ComplexArray& x) {
  return (Matrix(x.size(), 2) << x.real().matrix(), x.imag().matrix()).finished();
}

auto from_parts(const Matrix& parts) {
  return parts.col(0).array().binaryExpr(
      parts.col(1).array(), [](double real, double imaginary) { return Complex(real, imaginary); });
}

}  // namespace

/// The projected equation as U' diag(pivots) U, which grows with the basis. It needs no pivoting:
/// the shift lies well away from the spectrum, so some multiple of the equation is definite.
class Resolvent::Factors {
 public:
  Factors(const Step& step, Complex shift)
      : shift_(shift), real_terms_(shift.real(), step.size, -step.overshoot, -step.c) {}

  void clear() { size_ = 0; }

  void cover(const std::vector<Matrix>& projections) {
    const Index size = std::ssize(projections);
    if (size > upper_.cols()) {
      upper_.conservativeResize(size + 8, size + 8);
      inverse_pivots_.conservativeResize(size + 8);
    }
    for (; size_ < size; ++size_) {
      const Matrix& terms = projections[size_];
      ComplexVector edge(size_ + 1);
      edge.real() = terms.lazyProduct(real_terms_);
      edge.imag() = shift_.imag() * terms.col(0);
      triangle().transpose().solveInPlace(edge.head(size_));
      auto column = upper_.col(size_).head(size_);
      column = edge.head(size_).cwiseProduct(inverse_pivots_.head(size_));
      inverse_pivots_[size_] = 1.0 / (edge[size_] - column.cwiseProduct(edge.head(size_)).sum());
    }
  }

  [[nodiscard]] ComplexVector solve(const ComplexVector& source) const {
    const ComplexVector half = triangle().transpose().solve(source);
    return triangle().solve(half.cwiseProduct(inverse_pivots_.head(size_)));
  }

 private:
  using Triangle =
      Eigen::TriangularView<const Eigen::Block<const Eigen::MatrixXcd>, Eigen::UnitUpper>;

  [[nodiscard]] const Triangle triangle() const {
    return upper_.topLeftCorner(size_, size_).triangularView<Eigen::UnitUpper>();
  }

  Complex shift_;
  Eigen::Vector4d real_terms_;
  Index size_ = 0;
  Eigen::MatrixXcd upper_;
  ComplexVector inverse_pivots_;
};

Resolvent::Resolvent(const PairSpectrum& spectrum, LinearMap fourth_moment, Index capacity,
                     int threads)
    : spectrum_(spectrum),
      fourth_moment_(std::move(fourth_moment)),
      whitening_(spectrum.products / spectrum.products.maxCoeff()),
      basis_(spectrum.sums, capacity, threads),
      images_(spectrum.sums.size(), capacity, threads) {}

// The residual is updated, never recomputed, so it can fall below the rounding of the source.
ComplexArray Resolvent::solve(const Step& step, Complex shift, const ComplexArray& source,
                              double tolerance) {
  const auto size = [&](const auto& x) { return (whitening_ * x.abs2()).sum(); };
  const double unit = unit_of((source.real().abs() + source.imag().abs()).maxCoeff());
  const ComplexArray inverse_weights = (shift + step.decay).inverse();
  ComplexArray residual = source * (1 / unit);
  ComplexArray solution = ComplexArray::Zero(source.size());
  ComplexArray correction = residual * inverse_weights;
  if (!std::isfinite(size(correction))) return unit * correction;
  suit(step.size, std::abs(shift));

  Factors factors(step, shift);
  for (int iteration = 0; iteration < kMostSolverIterations; ++iteration) {
    interruption_point();
    if (basis_.count() > 0) {
      factors.cover(projections_);
      const Matrix coordinates =
          parts_of(factors.solve(from_parts(basis_.dot(parts_of(residual)))));
      const Matrix change = basis_.combine(coordinates);
      solution += from_parts(change);
      residual -= (shift + step.decay) * from_parts(change) -
                  step.c * from_parts(images_.combine(coordinates));
      correction = residual * inverse_weights;
    }
    if (!(size(correction) > tolerance * tolerance * size(solution))) {
      return unit * (solution + correction);
    }
    if (basis_.is_full()) {
      clear();
      factors.clear();
    }
    extend(correction);
  }
  fail_to_solve();
}

void Resolvent::suit(double step_size, double shift) {
  constexpr double kMostMismatch = 1e4;
  const double rate = shift / step_size;
  const double least = spectrum_.sums.minCoeff();
  const double ratio = (rate + least) / (rate_ + least);
  if (basis_.count() > 0 && ratio < kMostMismatch && ratio > 1 / kMostMismatch) return;
  clear();
  rate_ = rate;
  basis_.reweigh(shift + step_size * spectrum_.sums);
}

void Resolvent::clear() {
  basis_.clear();
  images_.clear();
  projections_.clear();
}

// It adds one real vector: the correction's real part, at the phase that makes it largest, or its
// imaginary part if the basis holds that already.
void Resolvent::extend(const ComplexArray& correction) {
  constexpr double kLeastNovelty = 1e-12;
  const double angle = std::arg((basis_.weights() * correction.square()).sum()) / 2;
  for (const Complex turn : {std::polar(1.0, -angle), Complex(0, 1) * std::polar(1.0, -angle)}) {
    Array vector = (turn * correction).real();
    const double whole = basis_.norm(vector);
    basis_.remove_from(vector);
    const double fresh = basis_.norm(vector);
    if (!(fresh > kLeastNovelty * whole)) continue;
    vector /= fresh;
    Eigen::ArrayXXd terms(vector.size(), 4);
    terms << vector, spectrum_.sums * vector, spectrum_.products * vector, fourth_moment_(vector);
    basis_.add(vector);
    images_.add(terms.col(3));
    projections_.push_back(basis_.dot(terms.matrix()));
    return;
  }
}

}  // namespace sgdsim

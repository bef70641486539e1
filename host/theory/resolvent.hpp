#pragma once

#include <vector>

#include "host/theory/span.hpp"
#include "host/theory/step.hpp"

namespace sgdsim {

/// Solves (shift + D) o X - c S[X] = R by Davidson's method: Galerkin's condition on a real basis
/// V, which grows by the residual over shift + D. The basis is kept from one equation to the next.
/// The solutions along a contour, and at nearby horizons and step sizes, share nearly all of it.
class Resolvent {
 public:
  /// The spectrum outlives it.
  Resolvent(const PairSpectrum& spectrum, LinearMap fourth_moment, Index capacity, int threads);

  /// The tolerance is relative, on H^1/2 X H^1/2. That is all that S sees of X, so each entry is
  /// then as good on its own scale, however unequal the features' scales are.
  ComplexArray solve(const Step& step, Complex shift, const ComplexArray& source, double tolerance);

 private:
  class Factors;

  void suit(double step_size, double shift);
  void clear();
  void extend(const ComplexArray& correction);

  const PairSpectrum& spectrum_;
  LinearMap fourth_moment_;
  Array whitening_;  ///< Proportional to lambda_i lambda_j.
  /// The basis is orthogonal under rate_ + lambda_i + lambda_j, which keeps the projected equation
  /// well conditioned where |shift| / gamma is near rate_.
  double rate_ = 0;
  Span basis_;
  Columns images_;
  /// For each vector of the basis, its row of V'AV up to the diagonal. There is a column for each
  /// A: 1, lambda_i + lambda_j, lambda_i lambda_j and S.
  std::vector<Matrix> projections_;
};

}  // namespace sgdsim

#pragma once

#include <functional>

#include "host/theory/step.hpp"

namespace sgdsim {

struct Eigenpair {
  double value = 0;
  Array vector;  ///< Of unit length.
};

/// The largest eigenvalue of a self-adjoint map, by Lanczos's method. The start must not be
/// orthogonal to its eigenvector.
Eigenpair top_eigenpair(const LinearMap& map, const Array& start);

/// Of a symmetric matrix.
double largest_eigenvalue(Matrix matrix);

/// The largest eigenvalue of G - diag(decay), for a positive semi-definite G, with no rounding
/// against 1 however small the decays are. top_of_scaled(s) is the top eigenpair of
/// diag(s) G diag(s), and `at_least_decay` is G's diagonal entry where the decay is least.
double largest_growth(const Array& decay, double at_least_decay,
                      const std::function<Eigenpair(const Array&)>& top_of_scaled);

/// Law::growth(), from S alone.
double growth_by_lanczos(const Step& step, const LinearMap& fourth_moment);

/// A start for Lanczos's method. The top eigenvectors of maps like S are positive semi-definite, so
/// none is orthogonal to it.
Array packed_identity(Index size, Index dim);

}  // namespace sgdsim

#include "host/theory/eigenvalues.hpp"

#include <complex>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapack.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

[[noreturn]] void fail_to_converge() {
  throw InvalidInput(
      "the theory's eigenvalues did not converge; bring the features to a common scale, as "
      "--standardize does");
}

/// Of a symmetric tridiagonal matrix. `beside` is as long as the diagonal; its last is not read.
Eigenpair top_of_tridiagonal(std::vector<double> diagonal, std::vector<double> beside) {
  const auto size = static_cast<lapack_int>(diagonal.size());
  const double unused = 0;
  lapack_int found = 0;
  lapack_int status = 0;
  Array vector(size);
  std::vector<double> values(size);
  std::vector<double> work(5 * size);
  std::vector<lapack_int> integer_work(5 * size);
  std::vector<lapack_int> failures(size);
  LAPACK_dstevx("V", "I", &size, diagonal.data(), beside.data(), &unused, &unused, &size, &size,
                &unused, &found, values.data(), vector.data(), &size, work.data(),
                integer_work.data(), failures.data(), &status);
  if (status != 0) fail_to_converge();
  return {values.front(), vector};
}

}  // namespace

Eigenpair top_eigenpair(const LinearMap& map, const Array& start) {
  constexpr std::size_t kMostIterations = 2000;
  constexpr double kTolerance = 1e-10;  // Of the residual. The value errs by about its square.
  std::vector<Array> basis{start / start.matrix().norm()};
  std::vector<double> diagonal;
  std::vector<double> beside;
  while (basis.size() <= kMostIterations) {
    Array next = map(basis.back());
    diagonal.push_back((next * basis.back()).sum());
    for (int pass = 0; pass < 2; ++pass) {
      for (const Array& earlier : basis) next -= (next * earlier).sum() * earlier;
    }
    beside.push_back(next.matrix().norm());
    if (!std::isfinite(beside.back())) break;

    const Eigenpair ritz = top_of_tridiagonal(diagonal, beside);
    if (beside.back() * std::abs(ritz.vector.tail<1>()[0]) <= kTolerance * ritz.value) {
      Array vector = Array::Zero(start.size());
      for (std::size_t k = 0; k < basis.size(); ++k) vector += ritz.vector[k] * basis[k];
      return {ritz.value, vector};
    }
    basis.emplace_back(next / beside.back());
  }
  fail_to_converge();
}

double largest_eigenvalue(Matrix matrix) {
  constexpr lapack_int kWorkPerRow = 66;  // LAPACK's block size, plus 2.
  const auto size = static_cast<lapack_int>(matrix.rows());
  const lapack_int work_size = kWorkPerRow * size;
  std::vector<double> values(size);
  std::vector<double> work(work_size);
  lapack_int status = 0;
  LAPACK_dsyev("N", "L", &size, matrix.data(), &size, values.data(), work.data(), &work_size,
               &status);
  if (status != 0) fail_to_converge();
  return values.back();
}

// With s = (shift + decay - least)^-1/2, the eigenvalue is shift - least where the scaled top is 1.
// Newton's method on the top's reciprocal, which is concave, rises to that shift from below.
double largest_growth(const Array& decay, double at_least_decay,
                      const std::function<Eigenpair(const Array&)>& top_of_scaled) {
  constexpr int kMostIterations = 200;
  constexpr double kTolerance = 1e-11;
  constexpr double kLeastShift = 1e-200;
  const double least = decay.minCoeff();
  double shift = std::max(at_least_decay, kLeastShift);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const Array scale = (shift + (decay - least)).rsqrt();
    const Eigenpair top = top_of_scaled(scale);
    shift += (top.value - 1) / (scale * top.vector).square().sum();
    if (top.value - 1 < kTolerance) return shift - least;
  }
  fail_to_converge();
}

double growth_by_lanczos(const Step& step, const LinearMap& fourth_moment) {
  const Index size = step.decay.size();
  Index slowest = 0;
  step.decay.head(step.a.size()).minCoeff(&slowest);
  const double own = fourth_moment(Vector::Unit(size, slowest))[slowest];
  return largest_growth(step.decay, step.c * own, [&](const Array& scale) {
    return top_eigenpair(
        [&](const Array& y) -> Array { return step.c * scale * fourth_moment(scale * y); },
        packed_identity(size, step.a.size()));
  });
}

Array packed_identity(Index size, Index dim) {
  Array identity = Array::Zero(size);
  identity.head(dim) = 1;
  return identity;
}

}  // namespace sgdsim

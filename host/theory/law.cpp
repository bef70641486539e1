#include "host/theory/law.hpp"

#include <functional>

namespace sgdsim {

Law::Law(const Array& eigenvalues, bool diagonal_only, const PairSpectrum& further)
    : eigenvalues_(eigenvalues), packing_(eigenvalues.size(), diagonal_only) {
  const auto joined = [&](const auto& operation, const Array& rest) {
    Array all(packing_.size() + rest.size());
    all << packing_.factors(
        [&](Index i, Index j) { return operation(eigenvalues[i], eigenvalues[j]); }),
        rest;
    return all;
  };
  pairs_ = {joined(std::plus(), further.sums), joined(std::multiplies(), further.products)};
}

WholeLaw::WholeLaw(const Array& eigenvalues, bool diagonal_only)
    : Law(eigenvalues, diagonal_only, {}) {
  eigenvalues.maxCoeff(&steepest_);
}

// The two terms cancel where xx' hardly varies. That leaves room for one large coordinate only, so
// the steepest is taken apart.
Array WholeLaw::sampling_covariance(const Array& feed) {
  if (steepest_covariance_.size() == 0) {
    steepest_covariance_ = fourth_moment(Vector::Unit(size(), steepest_));
    steepest_covariance_[steepest_] = variance_of_square(steepest_);
  }
  Array rest = feed;
  rest[steepest_] = 0;
  Array covariance = fourth_moment_in(kBias, rest);
  covariance += feed[steepest_] * steepest_covariance_ - pairs().products * rest;
  return covariance;
}

}  // namespace sgdsim

#pragma once

#include <cstdint>

#include "host/theory/packing.hpp"

namespace sgdsim {

/// How H acts on a packed matrix M: HM + MH and HMH are these times M, entry by entry.
struct PairSpectrum {
  Array sums;      ///< lambda_i + lambda_j.
  Array products;  ///< lambda_i lambda_j.
};

/// The coefficients of one update, which takes the mean to (1 - a) m and the second moment to
/// M - D o M + c S[M], plus what the noise brings. Here o is the entrywise product.
struct Step {
  Step(const Array& eigenvalues, const PairSpectrum& pairs, double step_size, std::uint64_t batch)
      : size(step_size),
        c(size * size / static_cast<double>(batch)),
        overshoot(size * size - c),
        a(size * eigenvalues),
        drift(size * (pairs.sums - size * pairs.products)),
        decay(size * pairs.sums - overshoot * pairs.products) {}

  double size;       ///< gamma.
  double c;          ///< gamma^2 / B.
  double overshoot;  ///< gamma^2 (1 - 1 / B).
  Array a;           ///< gamma lambda_i.
  Array drift;       ///< a_i + a_j - a_i a_j: D without the sampling.
  Array decay;       ///< D.
};

}  // namespace sgdsim

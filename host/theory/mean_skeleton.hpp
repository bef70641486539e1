#pragma once

#include <vector>

#include "host/theory/packing.hpp"

namespace sgdsim {

/// The mean error is (1 - gamma lambda)^k o e_0, which is smooth in lambda. So a few of its
/// coordinates fix the rest, at every time and stable step size, to about five digits of its risk.
struct MeanSkeleton {
  MeanSkeleton(const Array& eigenvalues, const Array& start, double max_step_size);

  std::vector<Index> coordinates;
  Matrix interpolation;  ///< The mean is this times its entries at those coordinates.
};

}  // namespace sgdsim

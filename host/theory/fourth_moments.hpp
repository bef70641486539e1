#pragma once

#include "host/theory/packing.hpp"

namespace sgdsim {

/// A table's S and K, as matrices that give packed matrices.
struct StoredMoments {
  Matrix fourth;
  Matrix skew;
};

/// Its bits do not depend on the threads.
StoredMoments store_moments(const Problem& table, int threads);

}  // namespace sgdsim

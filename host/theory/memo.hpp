#pragma once

#include "host/theory/span.hpp"

namespace sgdsim {

/// A costly linear map that is applied only to what is new in each argument. A chain's successive
/// moments are so alike that a few dozen products serve for hundreds.
class Memo {
 public:
  /// What is below rounding under these weights is not new.
  Memo(LinearMap map, const Array& weights, Index image_size, Index capacity, int threads);

  Array operator()(const Array& argument);

 private:
  LinearMap map_;
  Span arguments_;
  Columns images_;
};

}  // namespace sgdsim

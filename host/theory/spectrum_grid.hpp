#pragma once

#include <vector>

#include "host/theory/packing.hpp"

namespace sgdsim {

/// Some of the eigenvalues, close enough that every moment is nearly linear between neighbours.
/// There are about a thousand, and 230 more for each factor of ten that they span, at most.
class SpectrumGrid {
 public:
  explicit SpectrumGrid(const Array& eigenvalues);

  [[nodiscard]] const Array& nodes() const { return nodes_; }
  /// Shares each coordinate's amount between the two nodes around its eigenvalue.
  [[nodiscard]] Array gather(const Array& amounts) const;

 private:
  Array nodes_;
  std::vector<Index> above_;  ///< For each coordinate, the least node that is not below it.
  Array share_below_;
};

}  // namespace sgdsim

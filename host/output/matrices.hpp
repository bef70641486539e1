#pragma once

#include <string_view>
#include <vector>

#include "sgdsim/result.hpp"

namespace sgdsim {

struct NamedMatrix {
  std::string_view name;  ///< Its path in the JSON, joined by underscores.
  const Matrix* matrix;
};

/// A result read from its JSON alone holds a large matrix's diagonal, as one column.
inline bool is_only_diagonal(const Matrix& matrix) { return matrix.cols() != matrix.rows(); }

/// The whole matrices that were formed at this point.
std::vector<NamedMatrix> named_matrices(const Point& point);

/// Whether named_matrices() can give this name.
bool is_matrix_name(std::string_view name);

}  // namespace sgdsim

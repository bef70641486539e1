#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "sgdsim/result.hpp"

namespace sgdsim {

/// Gives a point's matrix by its name in named_matrices(), or an empty one.
using MatrixSource = std::function<Matrix(std::size_t point, std::string_view name)>;

/// The inverse of to_json(), with null read as NaN. Matrices too large for the JSON come from
/// `matrices`, or else keep only their diagonals. Throws InvalidInput for any other text.
/// `version` receives that of the program that wrote it.
Result from_json(std::string_view text, const MatrixSource& matrices,
                 std::string* version = nullptr);

}  // namespace sgdsim

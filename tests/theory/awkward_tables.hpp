#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

namespace sgdsim::test {

/// Each is far from a Gaussian design in its own way.
enum class Awkward { unequal_scales, rare_dummies, outlying_rows, few_factors };
inline constexpr std::array kAwkward{Awkward::unequal_scales, Awkward::rare_dummies,
                                     Awkward::outlying_rows, Awkward::few_factors};

/// Each row is its features and then y, whose noise is skewed and depends on them.
inline std::vector<std::vector<double>> awkward_table(Awkward kind, int rows, int dim) {
  std::mt19937_64 random(1);
  const auto normal = [&] { return std::normal_distribution()(random); };
  std::vector<std::vector<double>> cells(rows);
  for (int row = 0; row < rows; ++row) {
    const std::array factors{normal(), normal()};
    double y = 0;
    for (int i = 0; i < dim; ++i) {
      double x = normal();
      if (kind == Awkward::rare_dummies) x = x > 1.5 * i / dim ? 1 : 0;
      if (kind == Awkward::outlying_rows && row < 2) x *= 10;
      if (kind == Awkward::few_factors) {
        x = std::max(std::cos(i) * factors[0] + std::sin(i) * factors[1] + std::cos(7 * i), 0.0);
      }
      y += std::sin(3 * i) * x + (i == 0 ? x * x + normal() : 0);
      cells[row].push_back(kind == Awkward::unequal_scales ? (x + 1) * std::pow(1e6, 1.0 * i / dim)
                                                           : x);
    }
    cells[row].push_back(y);
  }
  return cells;
}

}  // namespace sgdsim::test

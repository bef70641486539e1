#include "host/theory/mean_skeleton.hpp"

#include <Eigen/QR>
#include <cstdint>

#include "host/support/limits.hpp"
#include "host/theory/contour.hpp"

namespace sgdsim {
namespace {

/// H^1/2 m at unit length, in rows, until it underflows.
Matrix mean_directions(const Array& eigenvalues, const Array& start, double max_step_size) {
  std::vector<Vector> directions;
  for (const double share : {0.999, 0.99, 0.95, 0.85, 0.7, 0.5, 0.25}) {
    const Array a = share * max_step_size * eigenvalues;
    for (std::uint64_t k = 0; k <= kMaxSteps; k += 1 + k / 3) {
      const Vector mean =
          eigenvalues.sqrt() * start * a.unaryExpr([k](double rate) { return retained(rate, k); });
      if (!std::isnormal(mean.squaredNorm())) break;
      directions.emplace_back(mean.normalized());
    }
  }
  Matrix rows(directions.size(), start.size());
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) = directions[row];
  return rows;
}

}  // namespace

// An interpolative decomposition, by QR with column pivoting.
MeanSkeleton::MeanSkeleton(const Array& eigenvalues, const Array& start, double max_step_size)
    : interpolation(start.size(), 0) {
  constexpr double kTolerance = 1e-6;
  const Matrix directions = mean_directions(eigenvalues, start, max_step_size);
  if (directions.rows() == 0) return;
  Eigen::ColPivHouseholderQR<Matrix> qr(directions);
  const Index rank = qr.setThreshold(kTolerance).rank();
  const auto& pivots = qr.colsPermutation().indices();
  coordinates.assign(pivots.begin(), pivots.begin() + rank);

  const Matrix top = qr.matrixR().topRows(rank).triangularView<Eigen::Upper>();
  const Matrix whitened = top.leftCols(rank).triangularView<Eigen::Upper>().solve(top).transpose();
  const Vector roots = eigenvalues.sqrt();
  interpolation = roots.cwiseInverse().asDiagonal() * (qr.colsPermutation() * whitened) *
                  Vector(roots(coordinates)).asDiagonal();
}

}  // namespace sgdsim

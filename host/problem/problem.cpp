#include "host/problem/problem.hpp"

#include <xxhash.h>

#include <span>
#include <utility>

#include "host/problem/builders.hpp"
#include "host/problem/row_blocks.hpp"
#include "host/problem/vector_input.hpp"
#include "kernels/cpu/serial_blas.hpp"

namespace sgdsim {

Basis::Basis(Index dim, std::vector<Index> axes) : dim_(dim), axes_(std::move(axes)) {}

Basis::Basis(Matrix eigenvectors, int threads)
    : dim_(eigenvectors.rows()), eigenvectors_(std::move(eigenvectors)), threads_(threads) {}

Index Basis::rank() const { return is_axes() ? std::ssize(axes_) : eigenvectors_.cols(); }

Matrix Basis::to_eigenbasis(const Eigen::Ref<const Matrix>& vectors) const {
  if (is_axes()) return vectors(axes_, Eigen::all);
  return eigenvectors_.transpose() * vectors;
}

Matrix Basis::to_user(const Eigen::Ref<const Matrix>& vectors) const {
  Matrix placed = Matrix::Zero(dim_, vectors.cols());
  if (is_axes()) {
    placed(axes_, Eigen::all) = vectors;
    return placed;
  }
  RowBlocks(dim_, dim_, threads_).for_each([&](Index first, Index rows) {
    placed.middleRows(first, rows).noalias() = eigenvectors_.middleRows(first, rows) * vectors;
  });
  return placed;
}

Matrix Basis::covariance_to_user(const Eigen::Ref<const Matrix>& covariance) const {
  Matrix placed = Matrix::Zero(dim_, dim_);
  if (is_axes()) {
    placed(axes_, axes_) = covariance;
  } else {
    const Matrix half = to_user(covariance);
    RowBlocks(dim_, dim_, threads_).for_each([&](Index first, Index rows) {
      placed.block(0, first, first + rows, rows).noalias() =
          half.topRows(first + rows) * eigenvectors_.middleRows(first, rows).transpose();
    });
  }
  // Rounding would leave the two triangles a little apart.
  placed.triangularView<Eigen::StrictlyLower>() = placed.transpose();
  return placed;
}

Vector Basis::variances_to_user(const Eigen::Ref<const Matrix>& covariance) const {
  const bool diagonal = covariance.cols() == 1;
  if (is_axes()) return to_user(diagonal ? Vector(covariance) : Vector(covariance.diagonal()));
  if (diagonal) return eigenvectors_.cwiseAbs2() * covariance;
  return to_user(covariance).cwiseProduct(eigenvectors_).rowwise().sum();
}

Distribution Problem::distribution() const {
  const auto view = [](const auto& dense) { return std::span(dense.data(), dense.size()); };
  return {family, view(eigenvalues), noise, view(noise_growth), view(features), view(residuals)};
}

std::uint64_t digest_of(const RowMatrix& cells) {
  return XXH64(cells.data(), cells.size() * sizeof(double), 0);
}

Problem make_problem(const Options& options, int threads) {
  const cpu::SerialBlas serial_blas;
  return options.data ? table_problem(options, *options.data, threads)
                      : synthetic_problem(options, threads);
}

Start make_start(const Options& options, const Problem& problem) {
  const VectorOption given = options.start.value_or(0.0);
  if (std::holds_alternative<VectorOption::Optimum>(given.value)) {
    return {Vector::Zero(problem.rank()), problem.optimum};
  }
  const Basis& basis = problem.basis;
  const VectorInput input("--start", given);
  const Vector weights = input.entries_for(problem.dim(), problem.feature_names);
  const Vector offset = weights - problem.optimum;
  Start start{basis.to_eigenbasis(offset), problem.optimum, input.notes()};
  // V' inverts V only to the rounding of the largest weight, which may be far above the smallest.
  start.error += basis.to_eigenbasis(offset - basis.to_user(start.error));
  if (problem.rank() < problem.dim()) {
    start.origin += weights - basis.to_user(basis.to_eigenbasis(weights));
  }
  return start;
}

}  // namespace sgdsim

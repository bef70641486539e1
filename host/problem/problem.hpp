#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/io/read.hpp"
#include "kernels/backend/backend.hpp"
#include "sgdsim/options.hpp"
#include "sgdsim/result.hpp"

namespace sgdsim {

/// V: orthonormal eigenvectors that span the range of H, as dim x rank.
class Basis {
 public:
  Basis() = default;
  /// Some of the user's own axes, which needs no matrix.
  Basis(Index dim, std::vector<Index> axes);
  /// No bit of a product depends on the threads.
  explicit Basis(Matrix eigenvectors, int threads = 1);

  [[nodiscard]] Index dim() const { return dim_; }
  [[nodiscard]] Index rank() const;
  [[nodiscard]] bool is_axes() const { return !axes_.empty(); }
  /// Empty for axes.
  [[nodiscard]] const Matrix& eigenvectors() const { return eigenvectors_; }

  /// V'A and V A, for a vector or for vectors in columns.
  [[nodiscard]] Matrix to_eigenbasis(const Eigen::Ref<const Matrix>& vectors) const;
  [[nodiscard]] Matrix to_user(const Eigen::Ref<const Matrix>& vectors) const;
  /// V C V'.
  [[nodiscard]] Matrix covariance_to_user(const Eigen::Ref<const Matrix>& covariance) const;
  /// Its diagonal alone. A diagonal C may be given as one column.
  [[nodiscard]] Vector variances_to_user(const Eigen::Ref<const Matrix>& covariance) const;

 private:
  Index dim_ = 0;
  std::vector<Index> axes_;
  Matrix eigenvectors_;
  int threads_ = 1;
};

/// A least-squares problem in the one form that the theory and the simulator both take: errors
/// e = w - w* in H's eigenbasis, on the range of H.
struct Problem {
  Family family = Family::gaussian;
  Basis basis;
  Vector eigenvalues;  ///< All positive.
  Vector optimum;      ///< w*, in the user's coordinates; of least norm if H is singular.

  // Synthetic designs.
  double noise = 0;
  Vector noise_growth;  ///< Empty for zeros.

  // Tables.
  RowMatrix features;  ///< Z = X V.
  Vector residuals;    ///< eta = y - X w*.
  std::optional<DataSummary> data;

  /// XXH64 of the cells that were read, as f64 and row by row: a table's features and then its
  /// target, or a covariance. Otherwise 0. Checkpoints store it.
  std::uint64_t digest = 0;

  std::vector<std::string> feature_names;  ///< Empty for a synthetic design.
  std::vector<std::string> warnings;

  [[nodiscard]] Index dim() const { return basis.dim(); }
  [[nodiscard]] Index rank() const { return eigenvalues.size(); }
  /// A view of this problem, for Backend::load.
  [[nodiscard]] Distribution distribution() const;
};

/// Reads or builds the problem. Its bits do not depend on the number of threads.
Problem make_problem(const Options& options, int threads);

/// w_0, split into what SGD moves and what it cannot.
struct Start {
  Vector error;   ///< e_0 = V'(w_0 - w*).
  Vector origin;  ///< w* plus the part of w_0 - w* in H's null space: w = origin + V e.
  std::vector<std::string> warnings{};
};

Start make_start(const Options& options, const Problem& problem);

}  // namespace sgdsim

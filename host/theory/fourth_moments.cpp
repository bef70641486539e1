#include "host/theory/fourth_moments.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "host/support/limits.hpp"
#include "host/support/tasks.hpp"

namespace sgdsim {
namespace {

/// Stands for eta among the coordinates of x.
constexpr Index kResidual = -1;

/// The sums of x_i x_j x_k x_l over i <= j <= k <= l, which are a third of a symmetric matrix's
/// work. Only i may be kResidual. Pairs (k, l) are numbered by k and then l, so those with k >= j
/// come last. Slice j has a row for each of those, and a column for each i.
class SortedSums {
 public:
  SortedSums(const Problem& table, int threads) : dim_(table.rank()) {
    constexpr Index kCachedProducts = Index{1} << 19;
    const Index rows = table.features.rows();
    const Index rows_at_once =
        std::min(std::max<Index>(kCachedProducts / pairs_from(0), 256), rows);
    for (Index j = 0; j < dim_; ++j) slices_.emplace_back(Matrix::Zero(pairs_from(j), j + 2));
    Matrix factors;
    Matrix pairs;
    for (Index first = 0; first < rows; first += rows_at_once) {
      const Index count = std::min(rows_at_once, rows - first);
      factors.resize(count, 1 + dim_);
      factors << table.residuals.segment(first, count), table.features.middleRows(first, count);
      pairs.resize(count, pairs_from(0));
      for_each_task(dim_, threads, [&](Index k) {
        pairs.rightCols(pairs_from(k)).leftCols(dim_ - k) =
            factors.col(1 + k).asDiagonal() * factors.rightCols(dim_ - k);
      });
      for_each_task(dim_, threads, [&](Index j) {
        const Matrix early_pairs = factors.col(1 + j).asDiagonal() * factors.leftCols(j + 2);
        slices_[j].noalias() += pairs.rightCols(pairs_from(j)).transpose() * early_pairs;
      });
    }
  }

  double operator()(std::array<Index, 4> indices) const {
    std::ranges::sort(indices);
    const auto [i, j, k, l] = indices;
    return slices_[j](pairs_from(j) - pairs_from(k) + l - k, 1 + i);
  }

 private:
  [[nodiscard]] Index pairs_from(Index k) const { return (dim_ - k) * (dim_ - k + 1) / 2; }

  Index dim_;
  std::vector<Matrix> slices_;
};

}  // namespace

StoredMoments store_moments(const Problem& table, int threads) {
  const Packing packing(table.rank(), false);
  // The matrix, and its copy on the back end.
  require_memory(2.0 * sizeof(double) * packing.size() * packing.size(),
                 "the table's fourth moments");
  const SortedSums sums(table, threads);
  const auto mean_with = [&](Index k, Index l) {
    return packing.pack([&](Index i, Index j) {
      return sums({i, j, k, l}) / static_cast<double>(table.features.rows());
    });
  };
  StoredMoments stored{Matrix(packing.size(), packing.size()),
                       Matrix(packing.size(), table.rank())};
  packing.for_each([&](Index column, Index k, Index l) {
    stored.fourth.col(column) = Packing::scale(k, l) * mean_with(k, l);
  });
  for (Index k = 0; k < table.rank(); ++k) stored.skew.col(k) = mean_with(k, kResidual);
  return stored;
}

}  // namespace sgdsim

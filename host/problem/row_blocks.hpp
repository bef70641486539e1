#pragma once

#include <Eigen/Core>
#include <functional>

namespace sgdsim {

/// The rows of a table in blocks, which are cut by its size alone and merged in order, so that no
/// bit depends on the threads.
class RowBlocks {
 public:
  RowBlocks(Eigen::Index rows, Eigen::Index columns, int threads);

  [[nodiscard]] int threads() const { return threads_; }

  /// Each takes a block's first row and its number of rows.
  void for_each(const std::function<void(Eigen::Index, Eigen::Index)>& work) const;
  Eigen::VectorXd sum(const std::function<Eigen::VectorXd(Eigen::Index, Eigen::Index)>& part) const;

 private:
  [[nodiscard]] Eigen::Index count() const { return (rows_ + block_rows_ - 1) / block_rows_; }

  Eigen::Index rows_;
  Eigen::Index block_rows_;
  int threads_;
};

}  // namespace sgdsim

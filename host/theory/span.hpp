#pragma once

#include <utility>

#include "host/problem/row_blocks.hpp"
#include "host/theory/packing.hpp"

namespace sgdsim {

/// Tall columns, of which there are few. Products with them are bound by memory, so each reads them
/// once for all of its arguments. No bit depends on the threads.
class Columns {
 public:
  /// It takes no memory until its first column.
  Columns(Index rows, Index capacity, int threads);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool is_full() const { return count_ == capacity_; }
  [[nodiscard]] auto all() const { return storage_.leftCols(count_); }

  void add(const Array& column);
  void clear() { count_ = 0; }

  /// V A and V'A.
  [[nodiscard]] Matrix combine(const Eigen::Ref<const Matrix>& coordinates) const;
  [[nodiscard]] Matrix dot(const Eigen::Ref<const Matrix>& others) const;

 private:
  [[nodiscard]] RowBlocks blocks() const;

  Index capacity_;
  int threads_;
  Index count_ = 0;
  Matrix storage_;
};

/// Columns that are orthonormal under sum(weight x y).
class Span : public Columns {
 public:
  Span(Array weights, Index capacity, int threads);

  [[nodiscard]] const Array& weights() const { return weights_; }
  [[nodiscard]] double norm(const Array& x) const;
  /// Takes the span's part out of x, and returns that part's coordinates. What is left may be
  /// added, at unit norm.
  Vector remove_from(Array& x) const;
  /// It must be empty.
  void reweigh(Array weights) { weights_ = std::move(weights); }

 private:
  Array weights_;
};

}  // namespace sgdsim

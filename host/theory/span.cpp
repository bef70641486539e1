#include "host/theory/span.hpp"

#include <cmath>
#include <utility>

#include "host/support/limits.hpp"

namespace sgdsim {

Columns::Columns(Index rows, Index capacity, int threads)
    : capacity_(capacity), threads_(threads), storage_(rows, 0) {}

void Columns::add(const Array& column) {
  if (storage_.cols() == 0) {
    require_memory(1.0 * sizeof(double) * capacity_ * column.size(), "the exact theory");
    storage_.resize(Eigen::NoChange, capacity_);
  }
  storage_.col(count_++) = column;
}

Matrix Columns::combine(const Eigen::Ref<const Matrix>& coordinates) const {
  Matrix sums(storage_.rows(), coordinates.cols());
  blocks().for_each([&](Index first, Index rows) {
    for (Index k = 0; k < coordinates.cols(); ++k) {
      sums.col(k).segment(first, rows).noalias() =
          all().middleRows(first, rows) * coordinates.col(k);
    }
  });
  return sums;
}

Matrix Columns::dot(const Eigen::Ref<const Matrix>& others) const {
  const Vector dots = blocks().sum([&](Index first, Index rows) {
    Vector part(count_ * others.cols());
    for (Index k = 0; k < others.cols(); ++k) {
      part.segment(k * count_, count_).noalias() =
          all().middleRows(first, rows).transpose() * others.col(k).segment(first, rows);
    }
    return part;
  });
  return dots.reshaped(count_, others.cols());
}

// Blocks of a quarter the usual size stay in a core's own cache.
RowBlocks Columns::blocks() const { return {storage_.rows(), 4 * count_ + 1, threads_}; }

Span::Span(Array weights, Index capacity, int threads)
    : Columns(weights.size(), capacity, threads), weights_(std::move(weights)) {}

double Span::norm(const Array& x) const { return std::sqrt((weights_ * x.square()).sum()); }

// Gram-Schmidt. A pass that cancels most of x leaves mostly its own rounding, so it is repeated.
// Two passes are too few where 14 digits cancel: the span would lose its orthogonality.
Vector Span::remove_from(Array& x) const {
  constexpr int kMostPasses = 3;
  Vector coordinates = Vector::Zero(count());
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const double before = norm(x);
    const Vector found = dot((weights_ * x).matrix());
    x -= combine(found).array();
    coordinates += found;
    if (norm(x) >= before / 2) break;
  }
  return coordinates;
}

}  // namespace sgdsim

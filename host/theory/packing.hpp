#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complex>
#include <functional>
#include <limits>
#include <numbers>

#include "host/problem/problem.hpp"

namespace sgdsim {

using Complex = std::complex<double>;
using Array = Eigen::ArrayXd;
using ComplexArray = Eigen::ArrayXcd;
using LinearMap = std::function<Array(const Array&)>;

/// What to divide by, so that squares neither overflow nor vanish.
inline double unit_of(double largest_entry) {
  return std::max(largest_entry, std::numeric_limits<double>::min());
}

/// A real linear map of a complex array.
template <typename Map>
ComplexArray apply_to_parts(const Map& map, const ComplexArray& argument) {
  const Array real = map(argument.real());
  ComplexArray image(real.size());
  image.real() = real;
  image.imag() = map(argument.imag());
  return image;
}

/// Symmetric matrices as flat arrays: the diagonal and then, if they are kept, the entries below it
/// times sqrt 2. The arrays' dot product is then the matrices'.
class Packing {
 public:
  Packing(Index dim, bool diagonal_only)
      : dim_(dim), size_(diagonal_only ? dim : dim * (dim + 1) / 2) {}

  [[nodiscard]] Index dim() const { return dim_; }
  [[nodiscard]] Index size() const { return size_; }
  static double scale(Index i, Index j) { return i == j ? 1 : std::numbers::sqrt2; }

  /// Of the entry in row i and column j <= i.
  [[nodiscard]] Index place(Index i, Index j) const {
    return i == j ? i : (j + 1) * dim_ - (j + 1) * (j + 2) / 2 + i;
  }

  /// Calls visit(place, i, j) for each entry.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (Index i = 0; i < dim_; ++i) visit(i, i, i);
    for (Index j = 0, place = dim_; place < size_; ++j) {
      for (Index i = j + 1; i < dim_; ++i) visit(place++, i, j);
    }
  }

  /// The factors of an entrywise product, which take no sqrt 2.
  template <typename Factor>
  [[nodiscard]] auto factors(const Factor& factor) const {
    Eigen::ArrayX<decltype(factor(0, 0))> all(size_);
    for_each([&](Index place, Index i, Index j) { all[place] = factor(i, j); });
    return all;
  }

  /// The matrix whose entries are entry(i, j).
  template <typename Entry>
  [[nodiscard]] Array pack(const Entry& entry) const {
    return factors([&](Index i, Index j) { return scale(i, j) * entry(i, j); });
  }

  [[nodiscard]] Array outer(const Array& v) const {
    return pack([&](Index i, Index j) { return v[i] * v[j]; });
  }

  [[nodiscard]] Array diagonal(const Array& entries) const {
    Array packed = Array::Zero(size_);
    packed.head(dim_) = entries;
    return packed;
  }

  [[nodiscard]] Matrix unpack(const Array& packed) const {
    return spread([&](Index place, Index i, Index j) { return packed[place] / scale(i, j); });
  }

  [[nodiscard]] Matrix unpack_factors(const Array& factors) const {
    return spread([&](Index place, Index, Index) { return factors[place]; });
  }

 private:
  template <typename Entry>
  [[nodiscard]] Matrix spread(const Entry& entry) const {
    Matrix matrix = Matrix::Zero(dim_, dim_);
    for_each(
        [&](Index place, Index i, Index j) { matrix(i, j) = matrix(j, i) = entry(place, i, j); });
    return matrix;
  }

  Index dim_;
  Index size_;
};

}  // namespace sgdsim

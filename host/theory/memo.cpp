#include "host/theory/memo.hpp"

#include <utility>

namespace sgdsim {

Memo::Memo(LinearMap map, const Array& weights, Index image_size, Index capacity, int threads)
    : map_(std::move(map)),
      arguments_(weights / weights.maxCoeff(), capacity, threads),
      images_(image_size, capacity, threads) {}

Array Memo::operator()(const Array& argument) {
  constexpr double kRounding = 1e-14;
  if (!argument.allFinite()) return map_(argument);
  if (arguments_.is_full()) {
    arguments_.clear();
    images_.clear();
  }
  const double unit = unit_of(argument.abs().maxCoeff());
  Array rest = argument / unit;
  const double whole = arguments_.norm(rest);
  Vector coordinates = arguments_.remove_from(rest);
  if (const double fresh = arguments_.norm(rest); fresh > kRounding * whole) {
    rest /= fresh;
    images_.add(map_(rest));
    arguments_.add(rest);
    coordinates.conservativeResizeLike(Vector::Constant(arguments_.count(), fresh));
  }
  return unit * images_.combine(coordinates);
}

}  // namespace sgdsim

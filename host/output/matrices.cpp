#include "host/output/matrices.hpp"

#include <algorithm>
#include <array>

namespace sgdsim {
namespace {

template <class Estimate>
const Matrix* covariance_of(const std::optional<Estimate>& estimate) {
  return estimate ? &estimate->covariance : nullptr;
}

std::array<NamedMatrix, 6> slots(const Point& point) {
  static const Simulated kNothing;
  const Simulated& simulated = point.simulated ? *point.simulated : kNothing;
  return {{{"exact_last_covariance", &point.exact.last.covariance},
           {"exact_average_covariance", &point.exact.average.covariance},
           {"exact_stationary_covariance", covariance_of(point.exact.stationary)},
           {"simulated_last_covariance", covariance_of(simulated.last)},
           {"simulated_average_covariance", covariance_of(simulated.average)},
           {"simulated_stationary_covariance", covariance_of(simulated.stationary)}}};
}

}  // namespace

std::vector<NamedMatrix> named_matrices(const Point& point) {
  std::vector<NamedMatrix> formed;
  for (const NamedMatrix& slot : slots(point)) {
    if (slot.matrix != nullptr && slot.matrix->size() > 0 && !is_only_diagonal(*slot.matrix))
      formed.push_back(slot);
  }
  return formed;
}

bool is_matrix_name(std::string_view name) {
  return std::ranges::count(slots(Point{}), name, &NamedMatrix::name) > 0;
}

}  // namespace sgdsim

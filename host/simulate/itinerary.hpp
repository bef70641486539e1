#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "host/simulate/experiment.hpp"

// What happens to a chain, and at which steps. Points with one batch size share a pass, as variants
// on the same draws and stops along the way.
namespace sgdsim {

/// With Experiment::decompose, these follow each step size's own variant.
inline constexpr std::size_t kBiasOffset = 1;
inline constexpr std::size_t kVarianceOffset = 2;

/// Where a point is read from.
struct Reading {
  std::size_t point = 0;
  Estimate average;  ///< Its variant is the last iterate's too.
};

/// The points that differ only in their horizon.
struct Curve {
  std::size_t variant = 0;
  std::vector<std::size_t> points;
};

/// The sums of one Wave::fold().
using Fold = std::vector<std::size_t>;

struct Stop {
  std::uint64_t step = 0;
  std::vector<Fold> folds{};         ///< Made before the readings.
  std::vector<Reading> readings{};   ///< The points whose horizon this is.
  bool observe = false;              ///< Whether the iterates here count towards C_inf.
  std::optional<std::size_t> sum{};  ///< Takes the iterates from here to the next stop.
  bool opens_sum = false;            ///< Whether that sum starts here, from zero.
};

struct Pass {
  ChainSettings settings;  ///< All but the shape.
  std::vector<Curve> curves;
  std::vector<Stop> stops;  ///< In order, from step 0.
  std::uint64_t observations = 0;

  [[nodiscard]] std::uint64_t steps() const { return stops.back().step; }
};

std::vector<Pass> plan_passes(const Experiment& experiment);

/// The folds of the stops up to this step, inclusive, without the sums that were opened again
/// since.
std::vector<Fold> folds_until(const Pass& pass, std::uint64_t step);

/// The steps that are left out of the stationary estimate, where this is the longest schedule.
std::uint64_t burn_in(const Schedule& schedule);

}  // namespace sgdsim

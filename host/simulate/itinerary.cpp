#include "host/simulate/itinerary.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <utility>

#include "kernels/core/segments.hpp"

namespace sgdsim {
namespace {

using StopsByStep = std::map<std::uint64_t, Stop>;

/// A window is the sum of the pieces between tail starts that it covers. A difference of two
/// running totals would need no more sums, but it cancels where the early iterates are far the
/// larger. Each piece points to the one that follows it, and reading a window compresses that path,
/// so the windows of a curve take about three additions each, however many pieces they cover.
class Pieces {
 public:
  /// The sum for a piece that starts at `step`, and is read up to step `last_read`.
  std::size_t open(std::uint64_t step, std::uint64_t last_read) {
    const std::size_t sum =
        std::ranges::find_if(pieces_, [&](const Piece& old) { return old.last_read <= step; }) -
        pieces_.begin();
    if (sum == pieces_.size()) pieces_.emplace_back();
    pieces_[newest_].next = sum;
    pieces_[sum] = {step, last_read, sum};
    return newest_ = sum;
  }

  /// Has the stop fold the window's finished pieces into its first. Returns the sums that then hold
  /// the iterates from `tail_start` on.
  std::vector<std::size_t> read_since(std::uint64_t tail_start, Stop& stop) {
    const std::size_t first =
        std::ranges::find(pieces_, tail_start, &Piece::start) - pieces_.begin();
    if (first == newest_) return {first};
    Fold path;
    for (std::size_t sum = first; sum != newest_; sum = std::exchange(pieces_[sum].next, newest_)) {
      path.push_back(sum);
    }
    if (path.size() > 1) stop.folds.push_back(std::move(path));
    return {first, newest_};
  }

  [[nodiscard]] std::size_t sums() const { return pieces_.size(); }

 private:
  struct Piece {
    std::uint64_t start;
    std::uint64_t last_read;
    std::size_t next;  ///< The piece that starts where this one ends.
  };

  std::vector<Piece> pieces_;
  std::size_t newest_ = 0;
};

void add_variants(Pass& pass, const Experiment& experiment, std::span<const std::size_t> points) {
  std::vector<Variant>& variants = pass.settings.variants;
  std::map<double, std::size_t> curve_of;
  for (const std::size_t point : points) {
    const double step_size = experiment.schedules[point].step_size;
    const auto [curve, is_new] = curve_of.try_emplace(step_size, pass.curves.size());
    if (is_new) {
      pass.curves.push_back({variants.size(), {}});
      variants.push_back({.step_size = step_size});
      if (experiment.decompose) {
        variants.push_back({.step_size = step_size, .noisy = false});
        variants.push_back({.step_size = step_size, .at_optimum = true});
      }
    }
    pass.curves[curve->second].points.push_back(point);
  }
}

/// The steps between observations. Near iterates tell little more than one, and an observation
/// costs as much as a few steps and d / 10 more, so a long run spaces them widely. As a multiple of
/// the segment's length, the spacing then changes no bit of any average.
std::uint64_t thinning(std::uint64_t window, std::uint64_t dim) {
  constexpr std::uint64_t kMostObservations = 512;
  constexpr std::uint64_t kFewestObservations = 16;
  const std::uint64_t wide = std::bit_ceil(
      std::max<std::uint64_t>({window / kMostObservations, core::kLongestSegment, dim}));
  return std::min(wide, std::bit_floor(std::max<std::uint64_t>(window / kFewestObservations, 1)));
}

/// Returns how many it added.
std::uint64_t add_observations(StopsByStep& stops, const Schedule& longest, std::uint64_t dim) {
  const std::uint64_t first = burn_in(longest);
  const std::uint64_t spacing = thinning(longest.steps - first, dim);
  std::uint64_t count = 0;
  for (auto step = (first / spacing + 1) * spacing; step <= longest.steps; step += spacing) {
    stops[step].observe = true;
    ++count;
  }
  return count;
}

Pass plan_pass(const Experiment& experiment, std::span<const std::size_t> points) {
  const auto& schedules = experiment.schedules;
  const Schedule& longest = schedules[*std::ranges::max_element(
      points, {}, [&](std::size_t point) { return schedules[point].steps; })];

  Pass pass;
  pass.settings = {.seed = experiment.seed,
                   .batch = longest.batch,
                   .precision = experiment.precision,
                   .start = {experiment.start.begin(), experiment.start.end()}};
  add_variants(pass, experiment, points);

  StopsByStep stops{{0, {}}};
  std::map<std::uint64_t, std::uint64_t> horizon_from;  // The furthest, for each tail start.
  for (const Curve& curve : pass.curves) {
    for (const std::size_t point : curve.points) {
      const Schedule& schedule = schedules[point];
      stops[schedule.steps].readings.push_back(
          {point, {.variant = curve.variant, .iterates = schedule.tail_length()}});
      stops[schedule.tail_start].opens_sum = true;
      horizon_from[schedule.tail_start] =
          std::max(horizon_from[schedule.tail_start], schedule.steps);
    }
  }
  if (experiment.stationary) {
    pass.observations = add_observations(stops, longest, experiment.start.size());
  }

  Pieces pieces;
  std::size_t sum = 0;
  std::uint64_t summed_until = 0;
  for (auto& [step, stop] : stops) {
    stop.step = step;
    for (Reading& reading : stop.readings) {
      reading.average.sums = pieces.read_since(schedules[reading.point].tail_start, stop);
    }
    if (stop.opens_sum) {
      summed_until = std::max(summed_until, horizon_from[step]);
      sum = pieces.open(step, summed_until);
    }
    if (step < summed_until) stop.sum = sum;
    pass.stops.push_back(std::move(stop));
  }
  pass.settings.sums = pieces.sums();
  return pass;
}

}  // namespace

std::vector<Pass> plan_passes(const Experiment& experiment) {
  std::map<std::uint64_t, std::vector<std::size_t>> points_of_batch;
  for (std::size_t point = 0; point < experiment.schedules.size(); ++point) {
    points_of_batch[experiment.schedules[point].batch].push_back(point);
  }
  std::vector<Pass> passes;
  passes.reserve(points_of_batch.size());
  for (const auto& [batch, points] : points_of_batch)
    passes.push_back(plan_pass(experiment, points));
  return passes;
}

std::vector<Fold> folds_until(const Pass& pass, std::uint64_t step) {
  const std::span made(pass.stops.begin(),
                       std::ranges::upper_bound(pass.stops, step, {}, &Stop::step));
  std::vector<std::uint64_t> opened_at(pass.settings.sums);
  for (const Stop& stop : made) {
    if (stop.opens_sum) opened_at[*stop.sum] = stop.step;
  }
  std::vector<Fold> folds;
  for (const Stop& stop : made) {
    for (const Fold& fold : stop.folds) {
      std::erase_if(folds.emplace_back(fold),
                    [&](std::size_t sum) { return opened_at[sum] >= stop.step; });
    }
  }
  return folds;
}

std::uint64_t burn_in(const Schedule& schedule) {
  return std::max(schedule.tail_start, schedule.steps / 2);
}

}  // namespace sgdsim

#include "host/simulate/wave_runner.hpp"

#include <algorithm>
#include <utility>

#include "host/simulate/clock.hpp"
#include "kernels/core/segments.hpp"

namespace sgdsim {
namespace {

/// Saved chains pass through the host's memory, a wave at a time.
constexpr std::uint64_t kSavedCellsPerWave = std::uint64_t{1} << 22;

/// Roughly, in samples of a plain run: a further variant adds a sixth.
double cost_per_step(const Pass& pass) {
  return static_cast<double>(pass.settings.batch) *
         static_cast<double>(5 + pass.settings.variants.size()) / 6;
}

/// Of each value over `divisor`.
ScalarMoments divided(const ScalarMoments& moments, double divisor) {
  return {moments.count, moments.mean / divisor, moments.scatter / (divisor * divisor)};
}

}  // namespace

WaveRunner::WaveRunner(const Engine& engine, const Experiment& experiment,
                       std::uint64_t expected_chains)
    : engine_(engine),
      experiment_(experiment),
      passes_(plan_passes(experiment)),
      capacity_(experiment.save_chains
                    ? std::max<std::uint64_t>(kSavedCellsPerWave / engine.problem.rank(), 1)
                    : UINT64_MAX) {
  for (Pass& pass : passes_) {
    const auto shapes = engine.model.shapes(pass.settings, expected_chains);
    const auto chosen = std::ranges::find(shapes, experiment.shape.value_or(""));
    pass.settings.shape = chosen == shapes.end() ? shapes.at(0) : *chosen;
    capacity_ = std::min(capacity_, engine.model.wave_capacity(pass.settings));
  }
  if (experiment.mle) least_squares_.emplace(engine, experiment);
}

WaveSizes WaveRunner::sizes() const {
  // However costly a step is, a back end takes as many chains as it can run side by side.
  constexpr std::uint64_t kHugeBatch = std::uint64_t{1} << 30;
  ChainSettings costly = passes_.front().settings;
  costly.batch = kHugeBatch;
  return {std::min(capacity_, engine_.model.wave_capacity(costly)), capacity_};
}

void WaveRunner::start(Range chains) {
  const bool fits = chains.count <= wave_capacity_ && wave_capacity_ <= capacity_;
  state_ = {};
  state_.chains = chains;
  state_.capacity = fits ? wave_capacity_ : chains.count;
  state_.pass = chains.count == 0 ? passes_.size() : 0;
  state_.harvest.tally.resize(experiment_.schedules.size());
}

void WaveRunner::work_until(double time) {
  const bool steps = is_stepping();
  while (!is_finished() && is_stepping() == steps) {
    if (steps) {
      advance(time - clock_seconds());
    } else if (least_squares_) {
      least_squares_->advance(state_.chains, state_.fits, state_.harvest.tally);
    }
    if (clock_seconds() >= time) break;
  }
}

bool WaveRunner::is_finished() const {
  return !is_stepping() && (!least_squares_ || state_.fits.chains == state_.chains.count);
}

double WaveRunner::fraction() const {
  if (is_finished()) return 1;
  double done = 0;
  double total = 0;
  for (std::size_t index = 0; index < passes_.size(); ++index) {
    const Pass& pass = passes_[index];
    if (index == state_.pass) done = total + cost_per_step(pass) * static_cast<double>(state_.step);
    total += cost_per_step(pass) * static_cast<double>(pass.steps());
  }
  if (!least_squares_) return done / total;
  const double fitted =
      least_squares_->fitted(state_.fits) / static_cast<double>(state_.chains.count);
  if (!is_stepping()) done = total + least_squares_->cost() * fitted;
  return done / (total + least_squares_->cost());
}

WaveState WaveRunner::save() {
  WaveState saved = state_;
  if (state_.step > 0) saved.device = wave_->save();
  return saved;
}

void WaveRunner::restore(WaveState state) {
  state_ = std::move(state);
  if (state_.step == 0) return;
  load_pass();
  if (state_.device) return wave_->restore(state_.step, *std::exchange(state_.device, {}));
  wave_->restore(state_.step, std::exchange(state_.unfolded, {}));
  for (const Fold& fold : folds_until(passes_[state_.pass], state_.step)) wave_->fold(fold);
}

/// Puts the chains at the start of the current pass.
void WaveRunner::load_pass() {
  if (!wave_ || wave_pass_ != state_.pass || wave_capacity_ != state_.capacity) {
    wave_.reset();  // The device may not have room for two.
    wave_ = engine_.model.wave(passes_.at(state_.pass).settings, state_.capacity);
    wave_pass_ = state_.pass;
    wave_capacity_ = state_.capacity;
  }
  wave_->start(state_.chains);
  steps_per_second_ = 0;
}

/// One call to the back end, of about this long, or of one segment until its speed is known.
void WaveRunner::advance(double seconds) {
  if (state_.step == 0) load_pass();
  const Pass& pass = passes_[state_.pass];
  const auto next = std::ranges::upper_bound(pass.stops, state_.step, {}, &Stop::step);
  const auto affordable = static_cast<std::uint64_t>(
      std::clamp(steps_per_second_ * seconds, 0.0, static_cast<double>(next->step - state_.step)));
  const std::uint64_t end =
      core::segment_end(state_.step + affordable, next->step,
                        core::segment_length(engine_.problem.rank(), pass.settings.batch));

  constexpr double kClockTick = 1e-6;
  const double began = clock_seconds();
  wave_->advance(end, std::prev(next)->sum);
  steps_per_second_ =
      static_cast<double>(end - state_.step) / (clock_seconds() - began + kClockTick);
  state_.step = end;

  if (end == next->step) make_stop(*next);
  if (end == pass.steps()) finish_pass();
}

void WaveRunner::make_stop(const Stop& stop) {
  Harvest& harvest = state_.harvest;
  for (const Fold& fold : stop.folds) wave_->fold(fold);
  for (const auto& [point, average] : stop.readings) {
    const Estimate last{.variant = average.variant};
    record(harvest.tally[point].last, last, experiment_.details[point]);
    record(harvest.tally[point].average, average, experiment_.details[point]);
    if (experiment_.save_chains) {
      harvest.last = rows_of(last);
      harvest.average = rows_of(average);
    }
  }
  if (stop.observe) {
    for (const Curve& curve : passes_[state_.pass].curves) observe(curve);
  }
  if (stop.opens_sum && stop.sum) wave_->clear(*stop.sum);
}

void WaveRunner::record(EstimateTally& tally, Estimate estimate, Detail detail) {
  tally.error = wave_->reduce(estimate, detail);
  if (!experiment_.decompose) return;
  const std::size_t whole = estimate.variant;
  estimate.variant = whole + kBiasOffset;
  tally.bias = wave_->reduce(estimate, *experiment_.decompose);
  estimate.variant = whole + kVarianceOffset;
  tally.variance = wave_->reduce(estimate, *experiment_.decompose);
  // Only the tails of the whole error are ever judged.
  tally.bias.largest_risks = tally.variance.largest_risks = {};
}

std::vector<double> WaveRunner::rows_of(const Estimate& estimate) {
  std::vector<double> rows(state_.chains.count * engine_.problem.rank());
  wave_->read(estimate, rows);
  return rows;
}

void WaveRunner::observe(const Curve& curve) {
  wave_->observe(curve.variant);
  std::optional<Moments> iterates;
  for (const std::size_t point : curve.points) {
    if (experiment_.details[point] != Detail::matrices) continue;
    if (!iterates) {
      iterates = wave_->reduce({.variant = curve.variant}, Detail::matrices);
      iterates->largest_risks = {};
    }
    state_.harvest.tally[point].stationary.iterates.merge(*iterates);
  }
}

void WaveRunner::finish_pass() {
  const Pass& pass = passes_[state_.pass];
  const auto count = static_cast<double>(pass.observations);
  for (const Curve& curve : pass.curves) {
    if (pass.observations == 0) break;
    const Observations totals = wave_->observations(curve.variant);
    for (const std::size_t point : curve.points) {
      state_.harvest.tally[point].stationary.risk = divided(totals.risk, count);
      state_.harvest.tally[point].stationary.trace = divided(totals.trace, count);
    }
  }
  ++state_.pass;
  state_.step = 0;
}

}  // namespace sgdsim

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "host/simulate/itinerary.hpp"
#include "host/simulate/least_squares.hpp"
#include "host/simulate/tally.hpp"

namespace sgdsim {

/// What one wave gives.
struct Harvest {
  Tally tally;
  std::vector<double> last;  ///< Each chain's error, row by row; with Experiment::save_chains.
  std::vector<double> average;
};

/// All that a wave needs to go on.
struct WaveState {
  Range chains;
  std::uint64_t capacity = 0;  ///< Of the back end's Wave.
  std::uint64_t pass = 0;
  std::uint64_t step = 0;  ///< The stops up to here, inclusive, have been made.
  /// From Wave::save(), unless the pass is at step 0.
  std::optional<std::vector<std::byte>> device;
  /// In its place, from a release that makes no folds.
  std::vector<std::byte> unfolded;
  FitProgress fits;
  Harvest harvest;
};

/// In chains.
struct WaveSizes {
  std::uint64_t fewest = 1;  ///< These run side by side, so a smaller wave would end no sooner.
  std::uint64_t most = 1;
};

/// Takes one wave at a time through every pass, and then through least squares. It can pause at
/// short intervals, and no bit depends on where it did.
class WaveRunner {
 public:
  /// The engine and the experiment outlive it. Where a pass cannot use the experiment's shape, it
  /// takes the best for `expected_chains`.
  WaveRunner(const Engine& engine, const Experiment& experiment, std::uint64_t expected_chains);

  [[nodiscard]] WaveSizes sizes() const;
  [[nodiscard]] const std::vector<Pass>& passes() const { return passes_; }

  void start(Range chains);
  /// Returns soon after clock_seconds() reaches `time`, or when SGD or least squares is done.
  void work_until(double time);

  [[nodiscard]] bool is_stepping() const { return state_.pass < passes_.size(); }
  [[nodiscard]] bool is_finished() const;
  /// An estimate of the share of this wave's work that is done.
  [[nodiscard]] double fraction() const;
  /// Of a finished wave.
  Harvest harvest() { return std::move(state_.harvest); }

  WaveState save();
  void restore(WaveState state);

 private:
  void load_pass();
  void advance(double seconds);
  void make_stop(const Stop& stop);
  void record(EstimateTally& tally, Estimate estimate, Detail detail);
  std::vector<double> rows_of(const Estimate& estimate);
  void observe(const Curve& curve);
  void finish_pass();

  const Engine& engine_;
  const Experiment& experiment_;
  std::vector<Pass> passes_;
  std::uint64_t capacity_;
  std::optional<LeastSquares> least_squares_;

  WaveState state_;
  std::unique_ptr<Wave> wave_;  ///< Kept from one wave to the next, where it fits.
  std::uint64_t wave_pass_ = 0;
  std::uint64_t wave_capacity_ = 0;
  double steps_per_second_ = 0;
};

}  // namespace sgdsim

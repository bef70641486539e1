#include "host/simulate/simulate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "host/simulate/checkpoint.hpp"
#include "host/simulate/clock.hpp"
#include "host/simulate/coordinator.hpp"
#include "host/simulate/encoding.hpp"
#include "host/support/limits.hpp"
#include "host/support/monitor.hpp"
#include "host/support/shutdown.hpp"
#include "sgdsim/error.hpp"

// A simulation is a series of rounds. In each, every rank takes one wave of consecutive chains, and
// reports to the root after each slice of time. The root merges the waves in chain order.
namespace sgdsim {
namespace {

/// Ranks run one build, so a plain struct travels as its bytes.
template <class Plain>
Bytes bytes_of(const Plain& value) {
  Bytes bytes(sizeof value);
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

template <class Plain>
Plain from_bytes(const Bytes& bytes) {
  Plain value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

template <class Plain>
Plain from_root(const Ranks& ranks, const Plain& value) {
  return from_bytes<Plain>(ranks.broadcast(bytes_of(value)));
}

template <class Plain>
std::vector<Plain> to_root(const Ranks& ranks, const Plain& value) {
  std::vector<Plain> values;
  for (const Bytes& bytes : ranks.gather(bytes_of(value)))
    values.push_back(from_bytes<Plain>(bytes));
  return values;
}

/// This rank's part of a round. Parts differ by one chain at most.
Range share_of(Range round, const Ranks& ranks) {
  const std::uint64_t rank = ranks.rank();
  const std::uint64_t each = round.count / ranks.size();
  const std::uint64_t extra = round.count % ranks.size();
  return {round.first + rank * each + std::min(rank, extra), each + (rank < extra ? 1 : 0)};
}

/// One rank's loop. Only the root has a coordinator.
class Driver {
 public:
  Driver(WaveRunner& runner, const Ranks& ranks, Coordinator* coordinator, bool saves)
      : runner_(runner), ranks_(ranks), coordinator_(coordinator), saves_(saves) {}

  void run() {
    while (begin_round()) {
      Action action = Action::work;
      while (action == Action::work || action == Action::save) {
        action = work_a_slice();
        if (action == Action::harvest) harvest();
        const bool pauses = action == Action::time_out || action == Action::interrupt;
        if (action == Action::save || (pauses && saves_)) save();
      }
      if (action == Action::interrupt) throw Interrupted();
    }
  }

 private:
  struct RoundOrder {
    Range chains;
    bool is_saved = false;
    double seconds = 0;
  };

  struct SliceOrder {
    Action action = Action::work;
    double seconds = 0;
  };

  bool begin_round() {
    RoundOrder order;
    std::vector<Bytes> saved;
    if (coordinator_ != nullptr) {
      order.chains = coordinator_->begin_round();
      saved = coordinator_->take_saved_waves();
      order.is_saved = !saved.empty();
      order.seconds = coordinator_->slice_seconds();
    }
    order = from_root(ranks_, order);
    if (order.chains.count == 0) return false;
    if (order.is_saved) {
      runner_.restore(decode<WaveState>(ranks_.scatter(std::move(saved))));
    } else {
      runner_.start(share_of(order.chains, ranks_));
    }
    slice_seconds_ = order.seconds;
    return true;
  }

  Action work_a_slice() {
    const double began = clock_seconds();
    const bool is_timed = runner_.is_stepping();
    runner_.work_until(began + slice_seconds_);
    const std::vector<Report> reports =
        to_root(ranks_, Report{runner_.fraction(), runner_.is_finished(), interrupt_requested()});
    SliceOrder order;
    if (coordinator_ != nullptr) {
      if (is_timed) coordinator_->add_seconds(clock_seconds() - began);
      order = {coordinator_->decide(reports), coordinator_->slice_seconds()};
    }
    order = from_root(ranks_, order);
    slice_seconds_ = order.seconds;
    return order.action;
  }

  void harvest() {
    const double began = clock_seconds();
    std::vector<Harvest> harvests;
    harvests.push_back(runner_.harvest());
    const std::vector<Bytes> others =
        ranks_.gather(ranks_.is_root() ? Bytes{} : encode(harvests[0]));
    if (coordinator_ == nullptr) return;
    for (std::size_t rank = 1; rank < others.size(); ++rank) {
      harvests.push_back(decode<Harvest>(others[rank]));
    }
    coordinator_->add_seconds(clock_seconds() - began);
    coordinator_->end_round(harvests);
  }

  void save() {
    const ExitDelay delay(Await::saves);
    std::vector<Bytes> waves = ranks_.gather(encode(runner_.save()));
    if (coordinator_ != nullptr) coordinator_->save(std::move(waves));
    // After a signal, the first rank to exit has the launcher kill the root, even as it writes.
    ranks_.meet();
  }

  WaveRunner& runner_;
  const Ranks& ranks_;
  Coordinator* coordinator_;
  bool saves_;
  double slice_seconds_ = 0;
};

/// The total, each rank's wave, and the copies that carry them to the root or to a checkpoint.
void require_memory_for_tallies(const Experiment& experiment, const Logistics& logistics) {
  const auto dim = static_cast<double>(experiment.start.size());
  double cells = 0;
  for (const Detail detail : experiment.details) {
    cells += 2 * kLargestRisksKept + (detail >= Detail::means ? 8 * dim : 0) +
             (detail == Detail::matrices ? (experiment.stationary ? 3 : 2) * dim * dim : 0);
  }
  const int copies = 2 * logistics.ranks.size() + (logistics.checkpoint != nullptr ? 4 : 0);
  require_memory(cells * copies * sizeof(double), "the simulated moments");
}

/// The root's starting point, with the shape resolved. That is done for the whole run and not for a
/// rank's share of it, since a chain's rounding depends on its shape.
Snapshot open_run(const Engine& engine, Experiment experiment, const Goal& goal,
                  const Logistics& logistics) {
  require_memory_for_tallies(experiment, logistics);
  Snapshot snapshot;
  snapshot.finished.tally.resize(experiment.schedules.size());
  if (logistics.checkpoint != nullptr) {
    if (auto stored = logistics.checkpoint->resume(experiment)) snapshot = std::move(*stored);
    snapshot.problem = record_of(engine.problem);
  }

  for (const Pass& pass : plan_passes(experiment)) {
    const auto shapes = engine.model.shapes(pass.settings, expected_chains(goal));
    if (!experiment.shape || std::ranges::count(shapes, *experiment.shape) > 0) continue;
    throw InvalidInput(fmt::format("--shape {} cannot run this on the {} back end; choose from {}",
                                   *experiment.shape, engine.device.backend,
                                   fmt::join(shapes, ", ")));
  }
  if (!experiment.shape) experiment.shape = snapshot.experiment.shape;
  snapshot.experiment = std::move(experiment);
  return snapshot;
}

/// The shape of every pass, if they agree.
std::optional<std::string> common_shape(const std::vector<Pass>& passes) {
  const std::string& first = passes.front().settings.shape;
  const auto has_it = [&](const Pass& pass) { return pass.settings.shape == first; };
  return std::ranges::all_of(passes, has_it) ? std::optional(first) : std::nullopt;
}

/// Equal labels mean that a saved wave can be restored.
std::vector<std::string> engine_labels(const Ranks& ranks, const DeviceInfo& device,
                                       const std::vector<Pass>& passes) {
  // It rises only if saved waves become unreadable.
  constexpr const char* kOldestReadable = "0.1.0";
  std::string label =
      fmt::format("sgdsim {}, {}, {}", kOldestReadable, device.backend, device.architecture);
  for (const Pass& pass : passes) {
    label += fmt::format(", {} {}", pass.settings.shape,
                         pass.settings.precision == Precision::f32 ? "f32" : "f64");
  }
  std::vector<std::string> labels;
  for (const Bytes& bytes : ranks.gather({label.begin(), label.end()})) {
    labels.emplace_back(bytes.begin(), bytes.end());
  }
  return labels;
}

double steps_per_chain(const std::vector<Pass>& passes) {
  double steps = 0;
  for (const Pass& pass : passes) {
    steps += static_cast<double>(pass.steps()) * static_cast<double>(pass.curves.size());
  }
  return steps;
}

}  // namespace

Simulation simulate(const Engine& engine, const Experiment& experiment, const Goal& goal,
                    const Logistics& logistics) {
  const Ranks& ranks = logistics.ranks;
  Snapshot snapshot = ranks.is_root() ? open_run(engine, experiment, goal, logistics) : Snapshot{};
  const auto shared = decode<Experiment>(ranks.broadcast(encode(snapshot.experiment)));
  const bool saves = from_root(ranks, logistics.checkpoint != nullptr);

  WaveRunner runner(engine, shared, from_root(ranks, expected_chains(goal)));
  std::vector<std::string> engines = engine_labels(ranks, engine.device, runner.passes());
  const std::vector<WaveSizes> sizes = to_root(ranks, runner.sizes());
  if (!ranks.is_root()) {
    Driver(runner, ranks, nullptr, saves).run();
    return {};
  }

  const std::optional<std::string> shape = common_shape(runner.passes());
  snapshot.experiment.shape = shape;
  const WaveSizes round{
      .fewest = std::ranges::min(sizes, {}, &WaveSizes::fewest).fewest * ranks.size(),
      .most = std::ranges::min(sizes, {}, &WaveSizes::most).most * ranks.size()};
  Coordinator coordinator(std::move(snapshot), goal, logistics, std::move(engines), round);
  Driver(runner, ranks, &coordinator, saves).run();
  Simulation simulation = coordinator.finish();
  simulation.shape = shape;
  simulation.chain_steps =
      static_cast<double>(simulation.chains) * steps_per_chain(runner.passes());
  return simulation;
}

}  // namespace sgdsim

#include "host/commands/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <thread>

#include "host/check/verdict.hpp"
#include "host/commands/precision.hpp"
#include "host/commands/simulated.hpp"
#include "host/commands/study.hpp"
#include "host/options/names.hpp"
#include "host/options/rules.hpp"
#include "host/options/table.hpp"
#include "host/simulate/chain_files.hpp"
#include "host/simulate/checkpoint.hpp"
#include "host/simulate/encoding.hpp"
#include "host/simulate/simulate.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

/// A launcher gives standard input to one rank at most.
void refuse_standard_input(const Options& options) {
  for (const OptionSpec& option : option_table()) {
    if (!option.names_a_file() || option.get(options) != Setting(std::string("-"))) continue;
    throw InvalidInput(
        fmt::format("MPI ranks cannot use standard input; give {} a file that every rank can read",
                    flag_of(option.name)));
  }
}

/// Each rank reads the problem for itself, and then takes the root's basis.
void share_basis(const Ranks& ranks, Problem& problem) {
  if (ranks.size() == 1) return;
  const auto record = decode<ProblemRecord>(ranks.broadcast(encode(record_of(problem))));
  if (const auto what = difference(record, problem)) {
    throw InvalidInput(fmt::format(
        "the problem differs from rank 0's in its {}; give every rank the same files and options",
        *what));
  }
  adopt_basis(record, problem);
}

std::vector<Evidence> evidence_of(const Study& study, const Result& result,
                                  const std::vector<ExactPoint>& exact) {
  std::vector<Evidence> evidence;
  for (std::size_t point = 0; point < exact.size(); ++point) {
    evidence.push_back(
        {study.schedules()[point], result.points[point].max_step_size, &exact[point]});
  }
  return evidence;
}

Goal goal_of(const Options& options, const Checker& checker,
             const std::vector<Evidence>& evidence) {
  const std::uint64_t usual = with_defaults(Command::run, {}).chains.value_or(0);
  const bool fills_the_time = options.max_seconds && !options.rel_error;
  return {options.chains.value_or(fills_the_time ? kEndlessChains : usual), options.rel_error,
          options.max_seconds, [&](std::size_t point, const Moments& average) {
            return checker.has_finite_variance(evidence[point].schedule,
                                               evidence[point].max_step_size, average);
          }};
}

Experiment experiment_of(const Options& options, const Study& study, Precision precision) {
  Experiment experiment{
      .schedules = study.schedules(),
      .start = study.start().error,
      .seed = options.seed,
      .precision = precision,
      .shape = options.shape,
      .decompose = options.decompose ? std::optional(Detail::risks) : std::nullopt,
      .mle = options.mle,
      .stationary = options.stationary,
      .save_chains = options.save_chains};
  for (std::size_t point = 0; point < experiment.schedules.size(); ++point) {
    experiment.details.push_back(study.detail(point));
  }
  return experiment;
}

void add_verdicts(Result& result, const Checker& checker, std::vector<Evidence> evidence,
                  const Simulation& simulation) {
  for (std::size_t point = 0; point < evidence.size(); ++point) {
    evidence[point].last = &simulation.points[point].last.error;
    evidence[point].average = &simulation.points[point].average.error;
    evidence[point].out_of_time = simulation.stopped_by == StoppedBy::max_seconds;
  }
  const std::vector<Judgement> judgements =
      checker.judge(simulation.f32_chains > 0 ? Precision::f32 : Precision::f64, evidence);
  for (std::size_t point = 0; point < evidence.size(); ++point) {
    result.points[point].verdict = judgements[point].verdict;
    result.points[point].reason = judgements[point].reason;
  }
}

/// How the chains ran, and the settings that run the same ones again.
void add_timing(Result& result, const Study& study, const DeviceInfo& device, int ranks,
                Precision precision, const Simulation& simulation) {
  const bool is_f32 = precision == Precision::f32;
  result.timing = {.backend = device.backend,
                   .device = device.name,
                   .architecture = device.architecture,
                   .backend_reason = study.why_not_cuda(),
                   .precision = is_f32 ? "f32" : "f64",
                   .threads = study.threads(),
                   .ranks = ranks,
                   .seconds = simulation.seconds,
                   .chain_steps_per_second = simulation.chain_steps / simulation.seconds,
                   .stopped_by = simulation.stopped_by};
  if (simulation.chains > 0) result.settings.chains = simulation.chains;
  result.settings.precision = is_f32 ? PrecisionChoice::f32 : PrecisionChoice::f64;
  result.settings.shape = simulation.shape;
}

Result lead_run(const Options& options, Study& study, const Engine& engine, Logistics logistics,
                const std::filesystem::path& chains_folder) {
  const std::vector<ExactPoint> exact = study.exact_moments();
  Result result = study.result(exact);
  const Checker checker(study.problem(), study.start().error);
  const std::vector<Evidence> evidence = evidence_of(study, result, exact);

  const Goal goal = goal_of(options, checker, evidence);
  const Experiment experiment = experiment_of(
      options, study, choose_precision(options, checker, evidence, engine, goal, logistics));

  std::optional<ChainFiles> files;
  if (options.save_chains) {
    files.emplace(chains_folder, study.problem(), study.start());
    logistics.save_chains = std::bind_front(&ChainFiles::append, &*files);
  }
  const Simulation simulation = simulate(engine, experiment, goal, logistics);
  if (files) files->commit();

  add_simulated(result, study, experiment, goal, simulation);
  add_verdicts(result, checker, evidence, simulation);
  add_timing(result, study, engine.device, logistics.ranks.size(), experiment.precision,
             simulation);
  return result;
}

}  // namespace

Options for_this_rank(Options options, const Ranks& ranks) {
  if (options.threads || ranks.local_size() == 1) return options;
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks.local_size();
  options.threads = std::clamp(share, 1, thread_count(options));
  return options;
}

Result run_command(const Options& options, const std::filesystem::path& chains_folder) {
  const Ranks ranks = job_ranks();
  if (ranks.size() > 1) refuse_standard_input(options);
  std::optional<Checkpoint> checkpoint;
  if (options.checkpoint && ranks.is_root()) {
    checkpoint.emplace(*options.checkpoint,
                       with_defaults(Command::run, options).checkpoint_every.value_or(0));
  }
  Study study(Command::run, for_this_rank(options, ranks), ranks.local_rank(),
              [&](Problem& problem) {
                if (checkpoint) checkpoint->adopt(problem);
                share_basis(ranks, problem);
              });
  const Engine engine{study.problem(), study.model(), study.backend().describe(), study.threads()};
  const Logistics logistics{.ranks = ranks, .checkpoint = checkpoint ? &*checkpoint : nullptr};
  if (ranks.is_root()) return lead_run(options, study, engine, logistics, chains_folder);
  simulate(engine, {}, {}, logistics);
  return {};
}

}  // namespace sgdsim

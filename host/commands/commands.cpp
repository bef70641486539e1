#include "host/commands/commands.hpp"

#include <new>
#include <optional>

#include "host/commands/backends.hpp"
#include "host/commands/bench.hpp"
#include "host/commands/bounds.hpp"
#include "host/commands/check.hpp"
#include "host/commands/inspect.hpp"
#include "host/commands/plan.hpp"
#include "host/commands/predict.hpp"
#include "host/commands/run.hpp"
#include "host/options/rules.hpp"
#include "host/output/folder.hpp"
#include "host/simulate/ranks.hpp"
#include "host/support/monitor.hpp"
#include "kernels/cpu/blas_kernels.hpp"
#include "kernels/cpu/serial_blas.hpp"
#include "kernels/cpu/threads.hpp"

namespace sgdsim {
namespace {

Result compute(Command command, const Options& options, Purpose purpose,
               const std::filesystem::path& chains) {
  switch (command) {
    case Command::run:
      return run_command(options, chains);
    case Command::predict:
      return predict_command(options, purpose);
    case Command::inspect:
      return inspect_command(options);
    case Command::bounds:
      return bounds_command(options, purpose);
    case Command::plan:
      return plan_command(options);
    case Command::check:
      return check_command(options);
    case Command::bench:
      return bench_command(options);
  }
  throw InvalidInput("unknown command");
}

}  // namespace

Result execute(Command command, const Options& options, const Monitor& monitor,
               Purpose purpose) try {
  validate(command, options);
  const MonitorScope scope(
      [&](std::string_view stage, double fraction) {
        if (monitor.progress) monitor.progress({stage, fraction});
      },
      monitor.interrupted);
  cpu::correct_blas_kernels();
  const cpu::SerialBlas serial_blas;
  std::optional<OutputFolder> folder;
  if (options.out && job_ranks().is_root()) folder.emplace(*options.out, options, command);
  const bool is_shared = command == Command::run;
  Result result;
  cpu::with_team(thread_count(is_shared ? for_this_rank(options, job_ranks()) : options), [&] {
    result = compute(command, options, options.out ? Purpose::whole : purpose,
                     folder && options.save_chains ? folder->stage() : "");
  });
  if (folder) folder->commit(result);
  return result;
} catch (const std::bad_alloc&) {
  throw ResourceFailure("out of memory; make the problem smaller, or run it with more memory");
}

Result run(const Options& options, const Monitor& monitor) {
  return execute(Command::run, options, monitor);
}

Result predict(const Options& options, const Monitor& monitor) {
  return execute(Command::predict, options, monitor);
}

Result inspect(const Options& options, const Monitor& monitor) {
  return execute(Command::inspect, options, monitor);
}

Result bounds(const Options& options, const Monitor& monitor) {
  return execute(Command::bounds, options, monitor);
}

Result plan(const Options& options, const Monitor& monitor) {
  return execute(Command::plan, options, monitor);
}

Result check(const Options& options, const Monitor& monitor) {
  return execute(Command::check, options, monitor);
}

Result bench(const Options& options, const Monitor& monitor) {
  return execute(Command::bench, options, monitor);
}

}  // namespace sgdsim

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "host/cli/arguments.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/signals.hpp"
#include "host/commands/commands.hpp"
#include "host/output/json.hpp"
#include "host/output/layout.hpp"
#include "host/output/report.hpp"
#include "host/simulate/ranks.hpp"

namespace sgdsim::cli {
namespace {

enum Status { kDone = 0, kFailed = 1, kBadInput = 2, kResourceFailure = 3, kFellShort = 4 };

Status status_of(const Result& result) {
  const bool needs_pass = result.settings.require_pass || result.command == Command::check;
  bool failed = false;
  bool fell_short = result.plan && !result.plan->reached;
  const auto weigh = [&](Verdict verdict) {
    failed |= verdict == Verdict::fail;
    fell_short |= needs_pass && verdict != Verdict::pass;
  };
  for (const Point& point : result.points) {
    if (point.verdict) weigh(*point.verdict);
    fell_short |= point.simulated && point.simulated->chains == 0;
  }
  for (const Statement& statement : result.statements) failed |= statement.holds == false;
  if (result.bench) {
    for (const BenchCell& cell : result.bench->cells) weigh(cell.verdict);
  }
  if (result.settings.rel_error && result.timing) {
    fell_short |= result.timing->stopped_by != StoppedBy::rel_error;
  }
  if (failed) return kFailed;
  return fell_short ? kFellShort : kDone;
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return;
  }
  throw ResourceFailure(
      fmt::format("cannot write to standard output: {}; send it somewhere that takes all of it",
                  std::generic_category().message(errno)));
}

Result execute_on_terminal(const Request& request) {
  ProgressLine line;
  Monitor monitor{.interrupted = was_interrupted};
  if (::isatty(STDERR_FILENO) != 0) {
    monitor.progress = [&](const Progress& progress) { line.show(progress); };
  }
  return execute(*request.command, request.options, monitor,
                 request.json ? Purpose::whole : Purpose::report);
}

Status answer(const Request& request) {
  if (request.options.checkpoint) allow_time_to_save();
  if (!job_ranks().is_root()) {
    // Only a run is shared between ranks.
    if (request.command == Command::run) run(request.options, {.interrupted = was_interrupted});
  } else if (!request.text.empty()) {
    print(request.text);
  } else if (!request.command) {
    print(request.json ? to_json(devices()) : report(devices()));
  } else {
    const Result result = execute_on_terminal(request);
    request.json ? write_json(result, print) : print(report(result));
    return status_of(result);
  }
  return kDone;
}

int complain(std::string_view message, int status) {
  std::fprintf(stderr, "sgdsim: %s\n", printable(message).c_str());
  return status;
}

}  // namespace
}  // namespace sgdsim::cli

int main(int argc, char** argv) {
  using namespace sgdsim;
  using namespace sgdsim::cli;
  try {
    watch_signals();
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    return run_as_rank([&]() -> int { return answer(parse_arguments(arguments)); });
  } catch (const Interrupted& error) {
    return complain(error.what(), kInterruptedStatus);
  } catch (const InvalidInput& error) {
    return complain(error.what(), kBadInput);
  } catch (const std::exception& error) {
    return complain(error.what(), kResourceFailure);
  }
}

#pragma once

#include <cstddef>
#include <functional>

namespace sgdsim::cpu {

/// `thread` is below the loop's number of threads, and no two tasks have it at once.
using Task = std::function<void(std::size_t index, int thread)>;

/// Runs tasks 0 .. count - 1, each on the first thread that is free. It stops early to throw what
/// the first task to fail would throw on one thread.
void parallel_for(std::size_t count, int threads, const Task& task);

/// Calls `work` on this thread, with a team standing by for its calls of parallel_for().
///
/// An OpenMP region waits for every one of its threads, and libgomp spins for milliseconds as it
/// does. Where another process wants a core, each short loop then costs a time slice. A team stays
/// in one region: a loop waits only for tasks that have begun, and an idle thread soon sleeps. If
/// the user has chosen how OpenMP waits, there is no team, and each loop is a region.
void with_team(int threads, const std::function<void()>& work);

}  // namespace sgdsim::cpu

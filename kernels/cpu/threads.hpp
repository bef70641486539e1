#pragma once

#include <cstddef>
#include <functional>

// Threads come from oneTBB, whose loops wait only for tasks that have begun. An OpenMP loop waits
// for every thread, and so costs a time slice wherever another process wants a core.
namespace sgdsim::cpu {

/// `thread` is below the loop's number of threads, and no two tasks have it at once.
using Task = std::function<void(std::size_t index, int thread)>;

/// Runs tasks 0 .. count - 1, each on the first thread that is free. It stops early to throw what
/// the first task to fail would throw on one thread.
void parallel_for(std::size_t count, int threads, const Task& task);

/// Calls `work` on this thread. Its loops wake no more than this many threads in all.
void with_team(int threads, const std::function<void()>& work);

/// Ends the idle threads, as is needed before a fork. The next loop starts new ones.
void release_threads();

}  // namespace sgdsim::cpu

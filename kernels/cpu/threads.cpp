#include "kernels/cpu/threads.hpp"

#include <omp.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>

namespace sgdsim::cpu {
namespace {

/// The tasks of one parallel_for().
class Loop {
 public:
  Loop(std::size_t count, int threads, const Task& task)
      : end_(count), threads_(threads), task_(task) {}

  /// Takes tasks until none is left.
  void join(int thread) {
    if (thread >= threads_) return;
    for (std::size_t index = next_++; index < end_; index = next_++) {
      try {
        task_(index, thread);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (index >= end_) return;
        end_ = index;
        failure_ = std::current_exception();
      }
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> end_;  ///< The count, or the first task that failed.
  int threads_;
  const Task& task_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

/// Where threads wait for a change in some atomics.
class Bell {
 public:
  void wait_until(const auto& is_ready) {
    // Long enough to span the gap between two loops, and short beside a time slice.
    constexpr std::chrono::microseconds kSpin(50);
    const auto bedtime = std::chrono::steady_clock::now() + kSpin;
    while (std::chrono::steady_clock::now() < bedtime) {
      if (is_ready()) return;
    }
    std::unique_lock lock(mutex_);
    sleepers_.wait(lock, is_ready);
  }

  /// Follows the change.
  void ring() {
    // The lock is free only where a thread has yet to look, or is asleep.
    std::unique_lock{mutex_}.unlock();
    sleepers_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable sleepers_;
};

/// Thread 0 leads, and the others help with whichever loop is open when they look.
class Team {
 public:
  void lead(Loop& loop) {
    open_ = &loop;
    ++loops_;
    to_helpers_.ring();
    loop.join(0);
    open_ = nullptr;
    to_leader_.wait_until([&] { return helping_ == 0; });
  }

  void dismiss() {
    dismissed_ = true;
    to_helpers_.ring();
  }

  void help(int thread) {
    for (std::uint64_t seen = 0; !dismissed_;) {
      to_helpers_.wait_until([&] { return loops_ != seen || dismissed_; });
      seen = loops_;
      ++helping_;  // Before it looks, so that the loop outlives the look.
      if (Loop* const loop = open_) loop->join(thread);
      if (--helping_ == 0) to_leader_.ring();
    }
  }

 private:
  std::atomic<Loop*> open_ = nullptr;
  std::atomic<std::uint64_t> loops_ = 0;
  std::atomic<int> helping_ = 0;
  std::atomic<bool> dismissed_ = false;
  Bell to_helpers_;
  Bell to_leader_;
};

/// The team that this thread leads, while it is between loops.
thread_local Team* idle_team = nullptr;

}  // namespace

void parallel_for(std::size_t count, int threads, const Task& task) {
  Loop loop(count, threads, task);
  if (count <= 1 || threads == 1) {
    loop.join(0);
  } else if (Team* const team = std::exchange(idle_team, nullptr)) {
    team->lead(loop);
    idle_team = team;
  } else {
#pragma omp parallel num_threads(threads)
    loop.join(omp_get_thread_num());
  }
  loop.rethrow();
}

void with_team(int threads, const std::function<void()>& work) {
  if (std::getenv("OMP_WAIT_POLICY") != nullptr || std::getenv("GOMP_SPINCOUNT") != nullptr) {
    return work();
  }
  Team team;
  Team* const outer = std::exchange(idle_team, &team);
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  if (const int thread = omp_get_thread_num(); thread > 0) {
    team.help(thread);
  } else {
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    team.dismiss();
  }
  idle_team = outer;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace sgdsim::cpu

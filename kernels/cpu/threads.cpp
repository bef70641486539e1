#include "kernels/cpu/threads.hpp"

#include <omp.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

namespace sgdsim::cpu {
namespace {

/// Under OMP_PROC_BIND, OpenBLAS's OpenMP pins the main thread as it loads, and oneTBB takes that
/// thread's processors for the process's. This lends it all of OpenMP's places.
class AllPlaces {
 public:
  AllPlaces() {
    if (omp_get_num_places() == 0) return;
    ::sched_getaffinity(::getpid(), sizeof(cpu_set_t), &pinned_.emplace());
    cpu_set_t all = *pinned_;
    for (int place = 0; place < omp_get_num_places(); ++place) {
      std::vector<int> processors(omp_get_place_num_procs(place));
      omp_get_place_proc_ids(place, processors.data());
      for (const int processor : processors) CPU_SET(processor, &all);
    }
    ::sched_setaffinity(::getpid(), sizeof all, &all);
  }
  ~AllPlaces() {
    if (pinned_) ::sched_setaffinity(::getpid(), sizeof(cpu_set_t), &*pinned_);
  }
  AllPlaces(const AllPlaces&) = delete;
  AllPlaces& operator=(const AllPlaces&) = delete;

 private:
  std::optional<cpu_set_t> pinned_;
};

}  // namespace

void parallel_for(std::size_t count, int threads, const Task& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = count;  // Or the first task that failed.
  std::mutex mutex;
  std::exception_ptr failure;
  const auto take_tasks = [&](int thread) {
    for (std::size_t index = next++; index < end; index = next++) {
      try {
        task(index, thread);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (index >= end) return;
        end = index;
        failure = std::current_exception();
      }
    }
  };

  tbb::task_group helpers;
  for (int thread = 1; thread < static_cast<int>(std::min<std::size_t>(threads, count)); ++thread) {
    helpers.run([&, thread] {
      omp_set_num_threads(1);  // OpenBLAS takes its number of threads from the calling thread's.
      take_tasks(thread);
    });
  }
  take_tasks(0);
  helpers.wait();
  if (failure) std::rethrow_exception(failure);
}

void with_team(int threads, const std::function<void()>& work) {
  const AllPlaces all_places;
  // oneTBB has no more threads than processors, and prints a warning if it is asked for more.
  tbb::task_arena(std::min(threads, tbb::this_task_arena::max_concurrency())).execute(work);
}

void release_threads() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
}

}  // namespace sgdsim::cpu

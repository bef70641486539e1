#include "host/support/tasks.hpp"

#include "host/support/monitor.hpp"
#include "kernels/cpu/threads.hpp"

namespace sgdsim {

void for_each_task(std::ptrdiff_t count, int threads,
                   const std::function<void(std::ptrdiff_t)>& task) {
  cpu::parallel_for(count, threads, [&](std::size_t index, int /*thread*/) {
    task(static_cast<std::ptrdiff_t>(index));
    interruption_point();
  });
}

}  // namespace sgdsim

#include "kernels/cpu/threads.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace sgdsim::test {
namespace {

using cpu::parallel_for;
using cpu::with_team;

TEST(Team, RunsEachTaskOnceAndNoTwoOnOneThread) {
  with_team(4, [] {
    for (int loop = 0; loop < 500; ++loop) {
      std::vector<std::atomic<int>> runs(loop % 23);
      std::vector<std::atomic<bool>> taken(1 + loop % 5);
      parallel_for(runs.size(), static_cast<int>(taken.size()), [&](std::size_t index, int thread) {
        EXPECT_FALSE(taken.at(thread).exchange(true));
        parallel_for(3, 2, [&](std::size_t inner, int /*thread*/) { runs[index] += 1 << inner; });
        taken[thread] = false;
      });
      for (const int run : runs) ASSERT_EQ(run, 7);
    }
  });
}

TEST(Team, OfOneStaysOnTheCallingThread) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  with_team(1, [&] {
    parallel_for(100'000, 4, [&](std::size_t /*index*/, int /*thread*/) {
      const std::scoped_lock lock(mutex);
      seen.insert(std::this_thread::get_id());
    });
  });
  EXPECT_THAT(seen, testing::ElementsAre(std::this_thread::get_id()));
}

TEST(Team, ThrowsWhatOneThreadWouldHave) {
  const auto task = [&](std::size_t index, int /*thread*/) {
    // Gives the later tasks time to fail first.
    if (index == 5) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (index >= 5) throw std::runtime_error(std::to_string(index));
  };
  EXPECT_THAT([&] { with_team(2, [&] { parallel_for(100, 2, task); }); },
              testing::ThrowsMessage<std::runtime_error>("5"));
}

}  // namespace
}  // namespace sgdsim::test

#include "kernels/cpu/threads.hpp"

#include <gmock/gmock.h>
#include <omp.h>

#include <atomic>
#include <cstdlib>
#include <latch>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace sgdsim::test {
namespace {

using cpu::parallel_for;
using cpu::with_team;

/// The parameter is the user's OMP_WAIT_POLICY, or null.
class Team : public testing::TestWithParam<const char*> {
 protected:
  Team() {
    if (const char* const policy = std::getenv(kPolicy)) policy_before_ = policy;
    set_policy(GetParam());
  }
  ~Team() override { set_policy(policy_before_ ? policy_before_->c_str() : nullptr); }

 private:
  static constexpr const char* kPolicy = "OMP_WAIT_POLICY";

  static void set_policy(const char* policy) {
    policy == nullptr ? ::unsetenv(kPolicy) : ::setenv(kPolicy, policy, 1);
  }

  std::optional<std::string> policy_before_;
};

INSTANTIATE_TEST_SUITE_P(Policies, Team, testing::Values(nullptr, "active"),
                         [](const auto& test) { return test.param ? test.param : "unset"; });

TEST_P(Team, StandsByUnlessTheUserHasChosenHowToWait) {
  int size = 0;
  with_team(3, [&] { size = omp_get_num_threads(); });
  EXPECT_EQ(size, GetParam() == nullptr ? 3 : 1);
}

TEST_P(Team, RunsEachTaskOnceAndNoTwoOnOneThread) {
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

TEST_P(Team, BringsEveryThreadToEveryLoopThatWaitsForThem) {
  with_team(3, [] {
    for (int loop = 0; loop < 50; ++loop) {
      std::latch meeting(3);
      parallel_for(3, 3, [&](std::size_t /*index*/, int /*thread*/) { meeting.arrive_and_wait(); });
    }
  });
}

TEST_P(Team, ThrowsWhatOneThreadWouldHave) {
  std::latch later_has_begun(1);
  const auto task = [&](std::size_t index, int /*thread*/) {
    if (index == 5) later_has_begun.wait();
    if (index == 6) later_has_begun.count_down();
    if (index >= 5) throw std::runtime_error(std::to_string(index));
  };
  EXPECT_THAT([&] { with_team(2, [&] { parallel_for(100, 2, task); }); },
              testing::ThrowsMessage<std::runtime_error>("5"));
}

}  // namespace
}  // namespace sgdsim::test

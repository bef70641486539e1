#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "host/commands/study.hpp"
#include "kernels/cpu/serial_blas.hpp"
#include "tests/support/arguments.hpp"
#include "tests/support/within.hpp"
#include "tests/theory/awkward_tables.hpp"

namespace sgdsim {
namespace {

/// The planner's searches need a tenth of the 1% that it is held to.
void expect_rough_risks_near_exact(const Options& options) {
  const cpu::SerialBlas serial_blas;
  Study study(Command::predict, test::with(options, "--backend cpu --threads 1"));
  const Vector& start = study.start().error;
  for (const std::uint64_t batch : {1, 64}) {
    const RoughRisk rough = study.theory().rough_risk(start, batch);
    for (const double share : {0.02, 0.5, 0.9}) {
      const double step_size = share * study.theory().constants(batch).max_step_size;
      for (const std::uint64_t steps : {20UL, 3000UL, 10'000'000UL}) {
        for (const std::uint64_t tail_start : {steps / 10, steps - 1}) {
          const Schedule schedule{step_size, batch, steps, tail_start};
          const double exact = study.theory().risk(start, schedule);
          EXPECT_TRUE(test::within(rough(schedule), exact, 1e-3 * exact))
              << batch << ' ' << share << ' ' << steps << ' ' << tail_start;
        }
      }
    }
  }
}

class SketchOfATable : public testing::TestWithParam<test::Awkward> {};

TEST_P(SketchOfATable, GivesTheExactRisksRoughly) {
  for (const auto& [rows, dim] : {std::pair{9, 1}, {150, 20}}) {
    expect_rough_risks_near_exact(test::options_from(awkward_table(GetParam(), rows, dim), ""));
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, SketchOfATable, testing::ValuesIn(test::kAwkward));

// The planner goes this near the limit, where a sketch's own limit must be no lower.
TEST(Sketch, OfAShortTableStaysStableWithABatch) {
  const cpu::SerialBlas serial_blas;
  std::mt19937_64 random(1);
  for (int table = 0; table < 10; ++table) {
    std::vector rows(48, std::vector<double>(13));
    for (auto& row : rows) {
      for (double& cell : row) cell = std::normal_distribution()(random);
    }
    Study study(Command::predict, test::options_from(rows, "--backend cpu --threads 1"));
    const Vector& start = study.start().error;
    for (const std::uint64_t batch : {3, 16}) {
      const double step_size = 0.9991 * study.theory().constants(batch).max_step_size;
      const Schedule schedule{step_size, batch, 1'000'000, 500'000};
      const double exact = study.theory().risk(start, schedule);
      EXPECT_TRUE(
          test::within(study.theory().rough_risk(start, batch)(schedule), exact, 1e-2 * exact));
    }
  }
}

TEST(Sketch, OfATableTakesAStartAtTheOptimum) {
  expect_rough_risks_near_exact(
      test::options_from(awkward_table(test::Awkward::few_factors, 50, 5), "--start optimum"));
}

TEST(Sketch, OfADesignGivesTheExactRisksRoughly) {
  for (const char* design : {"--dim 5000 --spectrum power:2 --noise-growth 0.1",
                             "--dim 5000 --spectrum power:0.1 --design rademacher --noise 0",
                             "--dim 500 --spectrum 1"}) {
    expect_rough_risks_near_exact(test::options_from(design));
  }
}

}  // namespace
}  // namespace sgdsim

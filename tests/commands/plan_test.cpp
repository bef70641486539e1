#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "sgdsim/sgdsim.hpp"
#include "tests/support/arguments.hpp"
#include "tests/support/within.hpp"
#include "tests/theory/awkward_tables.hpp"

namespace sgdsim {
namespace {

using test::options_from;
using testing::HasSubstr;

const std::string kRand = "--data examples/randhie.csv --target mdvis --standardize --intercept ";

Plan plan_of(const std::string& arguments) { return plan(options_from(arguments)).plan.value(); }

Point point_of(Options options, const Recipe& recipe) {
  options.step_size = {recipe.step_size};
  options.steps = {recipe.steps};
  options.tail_start = recipe.tail_start;
  return predict(options).points.at(0);
}

Point point_of(const std::string& problem, const Recipe& recipe) {
  return point_of(options_from(problem), recipe);
}

struct Budget {
  std::string problem;
  std::string samples;
};

class PlanForSamples : public testing::TestWithParam<Budget> {};

TEST_P(PlanForSamples, IsWithinOnePercentOfTheBestOnAGrid) {
  const auto& [problem, samples] = GetParam();
  Options grid = options_from(problem + "--risks-only --samples " + samples);
  for (double odds = -6; odds <= 4; odds += 0.5) {
    grid.step_size.emplace_back(100 / (1 + std::exp(-odds)), StepSize::Unit::percent_of_limit);
  }
  double best = INFINITY;
  double best_safe = INFINITY;
  for (const double percent :
       {0.0, 0.1, 0.3, 1.0, 2.0, 4.0, 7.0, 12.0, 20.0, 35.0, 50.0, 70.0, 90.0, 99.0}) {
    grid.tail_start = TailStart::Percent{percent};
    for (const Point& point : predict(grid).points) {
      const double risk = point.exact.average.risk;
      best = std::min(best, risk);
      if (point.step_size <= point.max_step_size / 2) best_safe = std::min(best_safe, risk);
    }
  }

  const Plan found = plan_of(problem + "--samples " + samples);
  EXPECT_LE(found.risk, 1.01 * best);
  EXPECT_LE(found.safe->risk, 1.01 * best_safe);
  const Point point = point_of(problem, found);
  EXPECT_TRUE(test::within(point.exact.average.risk, found.risk, 1e-8 * found.risk));
  EXPECT_LE(found.safe->step_size, point.max_step_size / 2);
  EXPECT_EQ(found.recommend_safe, found.step_size > point.max_step_size / 2);
}

INSTANTIATE_TEST_SUITE_P(
    Problems, PlanForSamples,
    testing::Values(Budget{kRand, "10000"}, Budget{"--dim 30 --spectrum power:2 ", "3000"},
                    Budget{"--dim 4 --optimum 0.05 ", "500"}, Budget{"--dim 5 --noise 0 ", "200"},
                    Budget{"--dim 8 --batch 16 --optimum 100 ", "1e6"},
                    Budget{"--data examples/engel.csv --target foodexp --intercept ", "1e7"}));

TEST(PlanForFewSteps, IsWithinOnePercentOfTheBestOverEveryWindow) {
  for (const char* dim : {"8", "50"}) {
    for (const std::uint64_t steps : {6, 7, 20, 50}) {
      const std::string problem = "--batch 200 --noise 0.1 --dim " + std::string(dim) +
                                  " --samples " + std::to_string(200 * steps);
      Options grid = options_from(problem + " --risks-only");
      for (double percent = 1; percent < 100; ++percent) {
        grid.step_size.emplace_back(percent, StepSize::Unit::percent_of_limit);
      }
      double best = INFINITY;
      for (std::uint64_t t = 0; t < steps; ++t) {
        grid.tail_start = t;
        for (const Point& one : predict(grid).points) best = std::min(best, one.exact.average.risk);
      }
      EXPECT_LE(plan_of(problem).risk, 1.01 * best) << problem;
    }
  }
  EXPECT_EQ(plan_of("--dim 8 --batch 200 --noise 0.1 --risk 0.022").samples, 1200);
}

TEST(PlanForFewSteps, CallsNoStartGoodEnoughWithoutATarget) {
  EXPECT_THAT(plan_of("--dim 4 --samples 1").reason, HasSubstr("better than the start"));
}

TEST(PlanForManySteps, AsksTheorem1ForNoRiskOfZero) {
  const Plan found = plan_of("--dim 4 --noise 0 --samples 1e6");
  EXPECT_EQ(found.risk, 0);
  EXPECT_EQ(found.theorem1_samples, std::nullopt);
}

TEST(PlanForRisk, ReachesTheTargetWithNoSamplesToSpare) {
  const std::string problem = "--dim 6 --batch 2 --noise-growth 3,0,0,0,0,0 ";
  const Plan found = plan_of(problem + "--risk 1e-3");
  ASSERT_TRUE(found.reached);
  for (const Recipe& recipe : {Recipe(found), *found.safe, *found.paper}) {
    EXPECT_LE(point_of(problem, recipe).exact.average.risk, 1e-3);
    EXPECT_EQ(recipe.samples, 2 * recipe.steps);
  }
  EXPECT_GT(plan_of(problem + "--samples " + std::to_string(found.samples * 99 / 100)).risk, 1e-3);

  const ProblemSummary summary =
      *inspect(options_from("--dim 6 --noise-growth 3,0,0,0,0,0")).problem;
  Recipe paper = *plan_of("--dim 6 --noise-growth 3,0,0,0,0,0 --risk 1e-3").paper;
  EXPECT_DOUBLE_EQ(paper.step_size, 1 / (2 * summary.rho_misspec * summary.r2));
  EXPECT_EQ(paper.tail_start, paper.steps / 2);
}

TEST(PlanForRisk, ReachesTheTargetOnATableThatIsOnlySketched) {
  for (const test::Awkward kind : test::kAwkward) {
    const Options table = options_from(awkward_table(kind, 100, 18), "");
    const Plan within_budget = *plan(test::with(table, "--samples 5000")).plan;
    Options options = table;
    options.risk = within_budget.risk;
    const Plan found = *plan(options).plan;
    EXPECT_LE(found.samples, 5050);
    for (const Recipe& recipe : {Recipe(found), *found.safe, *found.paper}) {
      EXPECT_LE(point_of(table, recipe).exact.average.risk, *options.risk * (1 + 1e-8));
    }
  }
}

TEST(PlanForRisk, CountsTheSamplesThatTheorem1AsksFor) {
  const Plan found = plan_of("--dim 3 --risk 0.01");
  const auto bound = [&](std::uint64_t steps) {
    return point_of("--dim 3", {found.paper->step_size, steps, steps / 2}).theorem1;
  };
  EXPECT_LE(bound(*found.theorem1_samples), 0.01);
  EXPECT_GT(bound(*found.theorem1_samples - 1), 0.01);
}

TEST(PlanForRisk, AStartThatIsGoodEnoughTakesOneStep) {
  const Plan found = plan_of("--dim 3 --risk 5");
  EXPECT_EQ(found.steps, 1);
  EXPECT_THAT(found.reason, HasSubstr("start"));
}

TEST(PlanForRisk, AnUnreachableTargetGetsItsReason) {
  const Plan noisy = plan_of("--dim 3 --risk 1e-18");
  EXPECT_FALSE(noisy.reached);
  EXPECT_THAT(noisy.reason, HasSubstr("noise"));

  const Plan slow = plan_of("--spectrum 1,1e-18 --optimum 1e9 --risk 1e-3");
  EXPECT_FALSE(slow.reached);
  EXPECT_THAT(slow.reason, HasSubstr("too slow"));
}

}  // namespace
}  // namespace sgdsim

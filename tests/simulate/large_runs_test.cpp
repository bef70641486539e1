#include <gmock/gmock.h>

#include <cmath>

#include "host/simulate/coordinator.hpp"
#include "tests/simulate/support.hpp"
#include "tests/support/within.hpp"

namespace sgdsim::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// Whether about 95% of the runs fall within two standard errors, as normal estimates do.
template <class Deviation>
testing::AssertionResult intervals_cover(const std::string& arguments, Deviation deviation) {
  constexpr int kSeeds = 400;
  constexpr double kCoverage = 0.9545;
  double covered = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Result result =
        run_with(arguments + " --threads 1 --risks-only --seed " + std::to_string(seed));
    covered += std::abs(deviation(result.points.at(0))) <= 2 ? 1 : 0;
  }
  return within(covered / kSeeds, kCoverage, 4 * std::sqrt(kCoverage * (1 - kCoverage) / kSeeds));
}

TEST(RelError, IsMetAtEveryPointWithFewChainsToSpare) {
  const Result result =
      run_with("--dim 3 --steps 10,100 --step-size 0.2/R2,0.5/R2 --rel-error 0.004");
  EXPECT_EQ(result.timing->stopped_by, StoppedBy::rel_error);
  double worst = 0;
  for (const Point& point : result.points) {
    worst = std::max(worst, point.simulated->average->risk_se / point.simulated->average->risk);
  }
  EXPECT_LE(worst, 0.004);
  EXPECT_GE(worst, 0.004 / 1.2);  // Totals are at most a quarter apart, and errors an eighth.
}

TEST(RelError, TakesAtLeastTheChainsAskedFor) {
  EXPECT_EQ(simulated_by("--dim 3 --steps 10 --rel-error 0.5 --chains 1001").chains, 1001);
  EXPECT_EQ(simulated_by("--dim 3 --steps 10 --rel-error 0.5 --chains 2").chains, 256);
}

TEST(RelError, IsMetAtOnceWhereEveryChainIsTheSame) {
  const Result result = run_with("--dim 3 --steps 10 --noise 0 --start optimum --rel-error 1e-9");
  EXPECT_EQ(result.timing->stopped_by, StoppedBy::rel_error);
  EXPECT_EQ(result.points[0].simulated->chains, 4096);
}

TEST(RelError, LeavesIntervalsThatCover) {
  EXPECT_TRUE(
      intervals_cover("--dim 3 --steps 30 --chains 256 --rel-error 0.02", [](const Point& point) {
        const SimulatedEstimate& average = *point.simulated->average;
        return (average.risk - point.exact.average.risk) / average.risk_se;
      }));
}

// In one dimension, fourth moments diverge from 1.15 / R^2, and second moments from 2 / R^2.
TEST(RelError, GivesUpOnlyWhereTheVarianceIsNotFinite) {
  const Result result =
      run_with("--dim 1 --steps 200 --step-size 0.2/R2,1.8/R2,30/R2 --rel-error 0.01");
  EXPECT_EQ(result.timing->stopped_by, StoppedBy::infinite_variance);
  const SimulatedEstimate& calm = *result.points[0].simulated->average;
  EXPECT_LE(calm.risk_se, 0.01 * calm.risk);
  EXPECT_THAT(result.warnings,
              Contains(testing::MatchesRegex("--rel-error cannot be met.*likewise at 1 more.")));
}

TEST(MaxSeconds, GivesThePlainRunOfTheChainsThatFinished) {
  // One call to the back end finishes a wave, so some chains finish however busy the machine is.
  const std::string common = "--dim 3 --steps 200 --tail-start 0 --precision f64 ";
  for (const std::string goal : {"", "--chains 1e15", "--rel-error 1e-9"}) {
    const Result timed = run_with(common + "--max-seconds 0.15 " + goal);
    EXPECT_EQ(timed.timing->stopped_by, StoppedBy::max_seconds);
    Options plain = options_of(common);
    plain.chains = timed.points[0].simulated->chains;
    plain.shape = timed.settings.shape;
    EXPECT_TRUE(agree(timed, run(plain), kReordering));
  }
}

TEST(MaxSeconds, StopsAtTheChainsAskedFor) {
  const Result result = run_with("--dim 3 --steps 50 --chains 300 --max-seconds 1e6");
  EXPECT_EQ(result.timing->stopped_by, StoppedBy::chains);
  EXPECT_EQ(result.points[0].simulated->chains, 300);
}

TEST(MaxSeconds, TakesSmallerWavesWhereAFullOneWouldOutlastIt) {
  EXPECT_GT(simulated_by("--dim 2 --steps 5e5 --chains 1e6 --max-seconds 1 --threads 1").chains, 0);
}

TEST(MaxSeconds, NeverShrinksAWaveBelowTheChainsThatRunSideBySide) {
  const Goal goal{.chains = kEndlessChains, .max_seconds = 1e6};
  const Logistics logistics;
  Coordinator coordinator({}, goal, logistics, {"engine"}, {.fewest = 64, .most = 8192});
  const std::vector<Report> stalled{{.fraction = 1e-30}};
  EXPECT_EQ(coordinator.begin_round().count, 4096);
  EXPECT_EQ(coordinator.decide(stalled), Action::shrink);
  EXPECT_EQ(coordinator.begin_round().count, 64);
  EXPECT_NE(coordinator.decide(stalled), Action::shrink);
}

TEST(Waves, HoldFewerChainsOnlyWhereTheBatchDelaysAPause) {
  const Loaded loaded(make_problem(options_of("--dim 100"), 1));
  const auto sizes_at = [&](std::uint64_t batch) {
    const Experiment experiment{.schedules = {{0.1, batch, 20, 10}},
                                .details = {Detail::risks},
                                .start = Vector::Zero(100)};
    return WaveRunner(loaded.engine, experiment, 4096).sizes();
  };
  EXPECT_EQ(sizes_at(256).most, sizes_at(1).most);
  EXPECT_EQ(sizes_at(4096).most, 320);  // 2^27 / (4096 * 100), in whole groups.
  EXPECT_EQ(sizes_at(1'000'000).most, sizes_at(1).fewest);
  EXPECT_LE(sizes_at(1).fewest, 32);
}

TEST(MaxSeconds, SaysSoWhenNoChainCanFinish) {
  const Result result =
      run_with("--dim 2 --steps 1e13 --max-seconds 0.05 --decompose --mle --stationary");
  const Point& point = result.points.at(0);
  EXPECT_EQ(point.simulated->chains, 0);
  EXPECT_TRUE(std::isnan(point.simulated->average->risk));
  EXPECT_EQ(point.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("no chain finished")));
  EXPECT_THAT(point.reason, HasSubstr("no chain finished; enough --max-seconds for 256 chains"));
}

TEST(MaxSeconds, IsNotBlamedForChainsThatWereNotAskedFor) {
  EXPECT_THAT(run_with("--dim 2 --steps 20 --chains 9 --max-seconds 1000").points.at(0).reason,
              HasSubstr("9 chains cannot be trusted; 256 chains"));
}

TEST(Progress, RisesToOneAndCanInterrupt) {
  std::vector<double> fractions;
  const auto note = [&](const Progress& progress) {
    if (progress.stage == "simulating") fractions.push_back(progress.fraction);
  };
  run_with("--dim 3 --steps 50 --chains 1e6", {.progress = note});
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);

  for (const std::string length : {"--steps 1e13", "--steps 2 --chains 1e15"}) {
    fractions.clear();
    EXPECT_THROW(run_with("--dim 3 " + length, {note, [&] { return !fractions.empty(); }}),
                 Interrupted);
  }
}

using Stationary = WithTables;

TEST_F(Stationary, MatchesTheExactCovarianceAtEveryStableStep) {
  const Result result =
      run_with(three_rows_ + "--stationary --steps 100,2000 --step-size 0.2,0.4,9 --batch 1,2");
  EXPECT_THAT(result.warnings, Not(Contains(HasSubstr("mixed"))));
  for (const Point& point : result.points) {
    ASSERT_EQ(point.simulated->stationary.has_value(), point.stable);
    if (!point.stable) continue;
    const SimulatedStationary& found = *point.simulated->stationary;
    const ExactStationary& exact = *point.exact.stationary;
    EXPECT_TRUE(within(found.risk, exact.risk, 5 * found.risk_se));
    EXPECT_TRUE(within(found.trace, exact.trace, 5 * found.trace_se));
    EXPECT_TRUE(within(found.covariance.trace() / found.trace, 1, 1e-6));
    // No product e_i e_j exceeds |e|^2.
    EXPECT_LE((found.covariance - exact.covariance).cwiseAbs().maxCoeff(), 5 * found.trace_se);
  }
}

// These 25 observations span two relaxation times, so they are far from independent.
TEST_F(Stationary, TakesItsErrorsFromIndependentChains) {
  EXPECT_TRUE(
      intervals_cover("--dim 2 --spectrum 1 --step-size 0.02 --steps 400 --tail-start 350 --start "
                      "optimum --chains 256 --stationary",
                      [](const Point& point) {
                        const SimulatedStationary& found = *point.simulated->stationary;
                        return (found.trace - point.exact.stationary->trace) / found.trace_se;
                      }));
}

TEST_F(Stationary, WarnsOfARunTooShortToHaveMixed) {
  const std::string common = "--dim 2 --step-size 0.01 --chains 256 --stationary --steps ";
  EXPECT_THAT(run_with(common + "300").warnings, Contains(HasSubstr("may not have mixed")));
  EXPECT_THAT(run_with(common + "3000").warnings, Not(Contains(HasSubstr("may not have mixed"))));
}

TEST_F(Stationary, BeatsTheLastIterateFivefoldOnTheRandTable) {
  constexpr Index kChains = 1024;
  const Result result = run_with(kRand + "--steps 1e5 --chains 1024 --stationary --save-chains" +
                                 path("--out", "out"));
  const std::vector<double> last = npy_cells(folder_.read("out/last.npy"));
  const Vector traces = (Matrix::Map(last.data(), 10, kChains).colwise() - result.problem->optimum)
                            .colwise()
                            .squaredNorm();
  const SimulatedStationary& found = *result.points[0].simulated->stationary;
  EXPECT_LE(found.trace_se, ScalarMoments::of({traces.data(), kChains}).standard_error() / 5);
  EXPECT_TRUE(within(found.trace, result.points[0].exact.stationary->trace, 5 * found.trace_se));
}

}  // namespace
}  // namespace sgdsim::test

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "host/simulate/itinerary.hpp"
#include "host/simulate/wave_runner.hpp"
#include "tests/simulate/support.hpp"
#include "tests/support/within.hpp"

namespace sgdsim::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// The same f64 chains, by a loop that may order a step's sums otherwise.
constexpr double kRounding = 1e-10;

using Sweep = WithTables;
using Curve = WithTables;
using Decompose = WithTables;
using Mle = WithTables;
using Chains = WithTables;

TEST(DefaultRun, PassesOnTheRandTableForNineteenSeedsOfTwenty) {
  int passes = 0;
  for (int seed = 0; seed < 20; ++seed) {
    const Result result = run_with(kRand + "--seed " + std::to_string(seed));
    passes += result.points.at(0).verdict == Verdict::pass ? 1 : 0;
  }
  EXPECT_GE(passes, 19);
}

TEST(DefaultRun, HasSettingsThatRepeatIt) {
  const Result result = run_with("--dim 5 --steps 300 --step-size 30% --rel-error 0.01");
  EXPECT_TRUE(agree(run(result.settings), result, kReordering));
}

TEST(DefaultRun, CountsEachStepSizeInItsRate) {
  const Result result =
      run_with("--dim 3 --steps 10,70 --step-size 0.1,0.2 --batch 1,4 --chains 50 --decompose");
  const Timing& timing = result.timing.value();
  EXPECT_DOUBLE_EQ(timing.chain_steps_per_second * timing.seconds, 50 * 70 * 2 * 2);
}

TEST(DefaultRun, RefusesAShapeThatTheBackEndLacks) {
  EXPECT_THAT([] { run_with("--dim 3 --shape round"); },
              testing::ThrowsMessage<InvalidInput>(HasSubstr("--shape round")));
}

TEST_F(Sweep, EachPointIsTheRunOfItsOwnSettings) {
  for (const std::string& problem : {std::string("--dim 5 --noise-growth 0.3 "), three_rows_}) {
    const std::string common = problem + "--chains 67 --precision f64 --decompose --mle ";
    const Result sweep = run_with(common + "--batch 3,1 --step-size 0.2,0.05,0.2 --steps 600,33");
    std::size_t point = 0;
    for (const std::string batch : {"3", "1"}) {
      for (const std::string step : {"0.2", "0.05", "0.2"}) {
        for (const std::string steps : {"600", "33"}) {
          const Result alone =
              run_with(common + "--batch " + batch + " --step-size " + step + " --steps " + steps);
          EXPECT_TRUE(agree(only(sweep, point), alone, kRounding)) << problem << "point " << point;
          ++point;
        }
      }
    }
  }
}

TEST_F(Sweep, AStepThatOverflowsSpoilsNoOther) {
  const std::string common = "--dim 4 --steps 2000 --chains 512 --precision f64 --step-size ";
  const Result sweep = run_with(common + "50,0.05");
  EXPECT_EQ(sweep.points[0].verdict, Verdict::unstable);
  EXPECT_EQ(sweep.points[0].simulated->diverged_chains, 512);
  EXPECT_THAT(sweep.warnings, Contains(HasSubstr("512 of 512 chains overflowed")));
  EXPECT_EQ(sweep.points[1].verdict, Verdict::pass);
  EXPECT_TRUE(agree(only(sweep, 1), run_with(common + "0.05"), kRounding));
}

TEST_F(Curve, AnyWindowsComeFromOnePass) {
  const Loaded loaded(make_problem(options_of(one_row_), 1));
  std::mt19937_64 random(0);
  for (int trial = 0; trial < 50; ++trial) {
    Experiment experiment{.start = Vector::Ones(1), .precision = Precision::f64};
    for (int point = 0; point < 2 + trial; ++point) {
      const std::uint64_t steps = 1 + random() % (trial % 2 == 0 ? 12 : 900);
      experiment.schedules.push_back({0.01, 1, steps, random() % steps});
      experiment.details.push_back(Detail::means);
    }
    const Tally tally = simulate(loaded.engine, experiment, {.chains = 3}).points;
    for (std::size_t point = 0; point < tally.size(); ++point) {
      const Schedule& schedule = experiment.schedules[point];
      const double last = std::pow(0.99, schedule.steps);
      const double average =
          (std::pow(0.99, schedule.tail_start) - last) / 0.01 / schedule.tail_length();
      EXPECT_TRUE(within(tally[point].last.error.mean.at(0), last, kRounding * last));
      EXPECT_TRUE(within(tally[point].average.error.mean.at(0), average, kRounding * average));
    }
  }
}

TEST_F(Curve, ALateWindowIsNotLostBesideAnEarlyOne) {
  const Result result =
      run_with(one_row_ + "--start 1 --step-size 0.5 --steps 2,250,400 --chains 2");
  const double average = 0x1p-199 / 200;
  EXPECT_TRUE(within(result.points[2].simulated->average->mean[0], average, kRounding * average));
}

TEST_F(Curve, KeepsOnlyTheSumsOfItsOpenWindows) {
  Experiment experiment{.start = Vector::Ones(1)};
  for (int point = 0; point < 50; ++point) {
    const auto steps = static_cast<std::uint64_t>(1000 * std::pow(1.2, point));
    experiment.schedules.push_back({0.1, 1, steps, steps / 2});
  }
  const std::vector<Pass> passes = plan_passes(experiment);
  ASSERT_EQ(passes.size(), 1);
  EXPECT_EQ(passes[0].settings.sums, 4);  // 1.2^3 < 2 < 1.2^4.
}

// As in a queue of two stacks, each piece is added once to the back and once as the stack turns
// over, and a window adds the front, the back and the newest piece.
TEST_F(Curve, TakesAFewAdditionsForEachHorizonHoweverManyItsWindowCovers) {
  constexpr std::size_t kHorizons = 2000;
  Experiment experiment{.start = Vector::Ones(1)};
  for (std::uint64_t k = 1; k <= kHorizons; ++k) experiment.schedules.push_back({0.1, 1, 2 * k, k});
  const std::vector<Pass> passes = plan_passes(experiment);
  std::size_t additions = 0;
  for (const Stop& stop : passes.at(0).stops) {
    for (const Fold& fold : stop.folds) additions += fold.size() - 1;
    for (const Reading& reading : stop.readings) additions += reading.average.sums.size() - 1;
  }
  EXPECT_LE(additions, 4 * kHorizons);
}

TEST_F(Curve, RaisesNoFalseAlarmOverASweepOfCurves) {
  for (int seed = 0; seed < 10; ++seed) {
    const Result result = run_with(
        "--dim 4 --steps 300 --curve 12 --step-size 0.1/R2,0.3/R2,0.5/R2 --batch 1,2 --seed " +
        std::to_string(seed));
    ASSERT_EQ(result.points.size(), 72);
    for (const Point& point : result.points)
      EXPECT_EQ(point.verdict, Verdict::pass) << point.reason;
  }
}

TEST_F(Decompose, GivesTheNoiselessRunAndTheRunFromTheOptimum) {
  const std::string common = "--dim 6 --steps 40 --chains 100 --precision f64 ";
  const Simulated whole = simulated_by(common + "--decompose");
  const Simulated noiseless = simulated_by(common + "--noise 0");
  const Simulated settled = simulated_by(common + "--start optimum");
  for (const auto estimate : {&Simulated::last, &Simulated::average}) {
    const Decomposition parts = (whole.*estimate)->decomposition.value();
    EXPECT_TRUE(within(parts.bias / (noiseless.*estimate)->risk, 1, kRounding));
    EXPECT_TRUE(within(parts.bias_se / (noiseless.*estimate)->risk_se, 1, kRounding));
    EXPECT_TRUE(within(parts.variance / (settled.*estimate)->risk, 1, kRounding));
    EXPECT_TRUE(within(parts.variance_se / (settled.*estimate)->risk_se, 1, kRounding));
  }
}

TEST_F(Decompose, MatchesTheExactBiasAndVarianceOfATable) {
  const Point point = run_with(three_rows_ + "--steps 12 --chains 20000 --decompose").points.at(0);
  const Decomposition parts = point.simulated->average->decomposition.value();
  EXPECT_TRUE(within(parts.bias, point.exact.average.bias, 5 * parts.bias_se));
  EXPECT_TRUE(within(parts.variance, point.exact.average.variance, 5 * parts.variance_se));
}

TEST_F(Decompose, FollowsABiasThatDecaysOutOfF32) {
  const Point point =
      run_with(coin_ + "--start 1 --step-size 0.5 --steps 200 --chains 4 --decompose").points.at(0);
  EXPECT_EQ(point.simulated->last->decomposition->bias, 0x1p-401);
}

TEST_F(Mle, MatchesTheGaussianFormulaWhateverTheSpectrum) {
  for (const auto& [dim, chains] : {std::pair{1, 4000}, {7, 2000}, {128, 64}}) {
    const Result result = run_with(
        "--spectrum power:4 --noise 3 --mle --risks-only --batch 1,2 --steps 150,333 --dim " +
        std::to_string(dim) + " --chains " + std::to_string(chains));
    for (const Point& point : result.points) {
      const SimulatedMle mle = point.simulated->mle.value();
      const double exact = 9.0 * dim / (2.0 * static_cast<double>(point.samples - dim - 1));
      EXPECT_TRUE(within(mle.risk, exact, 5 * mle.risk_se)) << dim << ", " << point.samples;
      EXPECT_EQ(mle.singular_chains, 0);
    }
  }
}

// Least squares on the coin is the mean of y, and a tiny step makes w_T = gamma T times that mean.
TEST_F(Mle, UsesTheVerySamplesThatEachChainSaw) {
  const Simulated found = simulated_by(
      coin_ + "--mle --step-size 1e-12 --steps 1000 --batch 3 --chains 67 --precision f64");
  constexpr double kTravel = 1e-12 * 1000;
  EXPECT_TRUE(within(found.last->risk / (kTravel * kTravel) / found.mle->risk, 1, 100 * kTravel));
}

TEST_F(Mle, CountsAndReportsSingularSamples) {
  const Result result = run_with(three_rows_ + "--mle --steps 1,2 --chains 9000");
  EXPECT_EQ(result.points[0].simulated->mle->singular_chains, 9000);
  EXPECT_TRUE(std::isnan(result.points[0].simulated->mle->risk));
  // Two draws repeat a row one time in three. Any two distinct rows give a risk of 1.
  const SimulatedMle two = result.points[1].simulated->mle.value();
  EXPECT_TRUE(
      within(static_cast<double>(two.singular_chains), 3000, 5 * std::sqrt(9000 * 2 / 9.0)));
  EXPECT_TRUE(within(two.risk, 1, kRounding));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("9,000 of 9,000 chains drew samples")));
}

TEST_F(Mle, HasTheSameBitsOnAnyNumberOfThreads) {
  const std::string common = "--dim 5 --mle --steps 20,300 --chains 101 --threads ";
  EXPECT_TRUE(agree(run_with(common + "3"), run_with(common + "1"), 0));
}

TEST_F(Chains, AreSavedInOrderAndInTheUsersCoordinates) {
  const std::string common = three_rows_ + "--steps 30 --precision f64 --save-chains --chains ";
  const Simulated found = simulated_by(common + "300007" + path("--out", "many"));
  simulated_by(common + "5" + path("--out", "few"));
  for (const auto& [file, estimate] :
       {std::pair{"/last.npy", found.last}, {"/average.npy", found.average}}) {
    const std::vector<double> many = npy_cells(folder_.read(std::string("many") + file));
    const std::vector<double> few = npy_cells(folder_.read(std::string("few") + file));
    ASSERT_EQ(many.size(), 2 * 300007);
    ASSERT_EQ(few.size(), 2 * 5);
    EXPECT_TRUE(Vector::Map(many.data(), 10).isApprox(Vector::Map(few.data(), 10), kRounding));
    const auto weights = Matrix::Map(many.data(), 2, 300007);
    EXPECT_TRUE(weights.rowwise().mean().isApprox(estimate->mean, kRounding));
  }
}

TEST_F(Chains, DifferWhereTheirNumbersShareThirtyTwoBits) {
  const Loaded loaded(make_problem(options_of(coin_), 1));
  const Experiment experiment{.schedules = {{0.5, 1, 51, 50}},
                              .details = {Detail::risks},
                              .start = Vector::Zero(1),
                              .precision = Precision::f64,
                              .save_chains = true};
  WaveRunner runner(loaded.engine, experiment, 1);
  const auto average_of = [&](std::uint64_t chain) {
    runner.start({chain, 1});
    while (!runner.is_finished()) runner.work_until(0);
    return runner.harvest().average.at(0);
  };
  EXPECT_NE(average_of(0), average_of(std::uint64_t{1} << 32));
}

using SlowChains = WithTables;

TEST_F(SlowChains, AreCountedPastThirtyTwoBits) {
  const Simulated found =
      simulated_by(one_row_ + "--start 1 --step-size 0.5 --steps 1 --chains 4294967301");
  EXPECT_EQ(found.chains, 4294967301);
  EXPECT_EQ(found.average->mean[0], 1);
  EXPECT_EQ(found.average->risk, 0.5);
}

}  // namespace
}  // namespace sgdsim::test

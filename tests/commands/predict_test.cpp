#include <gmock/gmock.h>

#include <cmath>
#include <span>

#include "sgdsim/sgdsim.hpp"
#include "tests/support/arguments.hpp"
#include "tests/support/within.hpp"

namespace sgdsim {
namespace {

using test::options_from;
using test::within;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Rows = std::vector<std::vector<double>>;

constexpr double kAccuracy = 1e-8;
const std::string kEngel = "--data examples/engel.csv --target foodexp --intercept ";
const Rows kOneRow{{1, 0}};
const Rows kCoin{{1, 1}, {1, -1}};

testing::AssertionResult near(double value, double expected) {
  return within(value, expected, kAccuracy * std::abs(expected));
}

Point point_of(const Options& options) { return predict(options).points.at(0); }

std::vector<std::uint64_t> horizons_of(const std::string& arguments) {
  std::vector<std::uint64_t> horizons;
  for (const Point& point : predict(options_from(arguments)).points)
    horizons.push_back(point.steps);
  return horizons;
}

TEST(Predict, AveragesFromTheTailStartToBeforeTheLastIterate) {
  const auto mean = [](const std::string& window) {
    return point_of(options_from(kOneRow, "--start 1 --step-size 0.5 " + window))
        .exact.average.mean[0];
  };
  EXPECT_DOUBLE_EQ(mean("--tail-start 0 --steps 2"), 0.75);
  EXPECT_DOUBLE_EQ(mean("--tail-start 1 --steps 3"), 0.375);
  EXPECT_DOUBLE_EQ(mean("--tail-start 0 --steps 1"), 1);
}

TEST(Predict, TheCrossTermTakesTheSignOfTheStart) {
  for (const int start : {-1, 1}) {
    Options options = options_from({{1, 2}, {2, -1}}, "--step-size 0.25 --steps 1");
    options.start = start;
    const ExactEstimate last = point_of(options).exact.last;
    EXPECT_TRUE(near(last.bias, 45.0 / 128));
    EXPECT_TRUE(near(last.variance, 5.0 / 16));
    EXPECT_TRUE(near(last.cross, start * 15.0 / 32));
  }
}

TEST(Predict, AHugeMeanDoesNotCancelTheCovariance) {
  for (const double x : {1.0, 0.3}) {
    const double centre = 1e8 + 1 - x;
    const Exact exact =
        point_of(options_from({{x, centre - 1}, {x, centre + 1}}, "--step-size 0.5 --steps 2"))
            .exact;
    // The residuals carry the rounding of 1e8.
    EXPECT_TRUE(within(exact.average.covariance(0, 0), 0.25 * x * x, 1e-7));
  }
}

TEST(Predict, KeepsTheDigitsOfADeeplyDecayedBias) {
  // Each step multiplies the second moment by 1 - 2 gamma + 3 gamma^2.
  const Point point = point_of(options_from("--dim 1 --noise 0 --step-size 1e-9 --steps 2e11"));
  EXPECT_TRUE(near(point.exact.last.risk, std::exp(2e11 * std::log1p(-2e-9 + 3e-18)) / 2));
}

TEST(Predict, AStepTooSmallToShowBesideOneStillCounts) {
  const Point point =
      point_of(options_from("--dim 1 --start optimum --step-size 1e-20 --steps 1e15"));
  EXPECT_TRUE(near(point.exact.last.risk, -1e-20 * std::expm1(-2e-5) / 4));
}

TEST(Predict, TheAverageTendsToTheKnownRateUnderMisspecification) {
  const Result result =
      predict(options_from("--data examples/misspec-16.csv --steps 1e15 --risks-only"));
  const Point& point = result.points.at(0);
  EXPECT_TRUE(near(result.problem->rho_misspec, 16));
  EXPECT_TRUE(within(point.exact.average.risk / point.minimax_rate, 3.554068, 5e-7));
}

TEST(Stationary, NeedsNoMatrixOfTheFourthMoments) {
  const Point point = point_of(options_from("--dim 200 --spectrum 1 --step-size 0.001"));
  EXPECT_TRUE(
      point.exact.stationary->covariance.isApprox(Matrix::Identity(200, 200) / 1798, 1e-13));
}

TEST(Stationary, ExistsOnlyBelowTheLimit) {
  const Result result = predict(options_from(kCoin, "--step-size 1,2,3,100% --steps 300"));
  EXPECT_TRUE(near(result.points.at(0).exact.stationary->covariance(0, 0), 1));
  for (const Point& point : std::span(result.points).subspan(1)) {
    EXPECT_FALSE(point.stable);
    EXPECT_FALSE(point.exact.stationary);
  }
  EXPECT_TRUE(near(result.points.at(1).exact.last.risk, 300 * 4 / 2.0));
  EXPECT_THAT(result.warnings,
              ElementsAre(AllOf(HasSubstr("unstable: step 2 "), HasSubstr("2 more"))));
}

TEST(Stationary, ASingularProblemIsSolvedOnTheRangeOfH) {
  const Result result = predict(options_from({{1, 1, 1}, {2, 2, 2}}, "--start 1,0"));
  EXPECT_EQ(result.problem->rank, 1);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("singular")));
  EXPECT_TRUE(result.points.at(0).exact.stationary->covariance.isZero(1e-30));
  EXPECT_TRUE(result.points.at(0).exact.last.mean.isApprox(Eigen::Vector2d(1, 0)));
}

TEST(Unstable, GrowthIsNotClipped) {
  const Point point =
      point_of(options_from(kOneRow, "--start 1 --step-size 3 --steps 51 --tail-start 50"));
  EXPECT_DOUBLE_EQ(point.exact.average.mean[0], std::ldexp(1, 50));
}

TEST(Unstable, OverflowIsReported) {
  for (const Options& options : {options_from(kOneRow, "--start 1 --step-size 3 --steps 2000"),
                                 options_from(kEngel + "--step-size 1e200"),
                                 options_from("--dim 3 --step-size 101% --steps 1e15")}) {
    const Result result = predict(options);
    EXPECT_EQ(result.points.at(0).exact.average.risk, INFINITY);
    EXPECT_THAT(result.warnings, Contains(HasSubstr("overflow")));
  }
}

TEST(Points, ComeByBatchThenStepThenHorizonAsTyped) {
  const Result result = predict(
      options_from("--dim 2 --batch 4,1 --step-size 50%,0.1 --samples 103,50 --tail-start 25%"));
  ASSERT_EQ(result.points.size(), 8);
  for (std::size_t k = 0; k < 8; ++k) {
    const Point& point = result.points[k];
    EXPECT_EQ(point.batch, k < 4 ? 4 : 1);
    EXPECT_DOUBLE_EQ(point.step_size, k % 4 < 2 ? point.max_step_size / 2 : 0.1);
    EXPECT_EQ(point.steps, (k % 2 == 0 ? 103 : 50) / point.batch);
    EXPECT_EQ(point.tail_start, point.steps / 4);
  }
}

TEST(Points, ACurveHasDistinctHorizonsThatEachHoldAWindow) {
  EXPECT_THAT(horizons_of("--dim 1 --curve 4"), ElementsAre(10, 100, 1000, 10000));
  EXPECT_THAT(horizons_of("--dim 1 --curve 1000 --steps 13"), ElementsAre(10, 11, 12, 13));
  EXPECT_THAT(horizons_of("--dim 1 --curve 4 --tail-start 100"), ElementsAre(1000, 10000));
  EXPECT_THAT(horizons_of("--dim 1 --curve 1"), ElementsAre(10000));
  EXPECT_THAT(horizons_of("--dim 1 --curve 9 --steps 7"), ElementsAre(7));
}

TEST(Points, ACurveFormsMatricesOnlyAtItsEnd) {
  const Result curve = predict(options_from(kEngel + "--curve 2 --steps 500 --step-size 9%,20%"));
  for (const Point& point : curve.points) {
    EXPECT_EQ(point.exact.average.mean.size(), 2);
    EXPECT_EQ(point.exact.average.covariance.size(), point.steps == 500 ? 4 : 0);
  }
  const Point alone = point_of(options_from(kEngel + "--steps 10 --step-size 9%"));
  EXPECT_TRUE(near(curve.points.at(0).coefficients.at(1).sgd_sd, alone.coefficients.at(1).sgd_sd));
}

TEST(Points, AWideDesignHasItsSpreadsAlongACurve) {
  const std::string design = "--dim 100 --noise-growth 0.1 ";
  const Point first = predict(options_from(design + "--curve 2")).points.at(0);
  const Point alone = point_of(options_from(design + "--steps 10"));
  EXPECT_TRUE(
      near(first.coefficients.at(70).sgd_sd, std::sqrt(alone.exact.average.covariance(70, 70))));
}

TEST(Points, AWideDenseCovarianceRotatesItsMatricesBack) {
  constexpr int kDim = 600;  // Over one block of rows.
  const Vector spectrum = Vector::LinSpaced(kDim, 1, 3);
  const Vector normal = Vector::LinSpaced(kDim, -1, 2).normalized();
  const Matrix mirror = Matrix::Identity(kDim, kDim) - 2 * normal * normal.transpose();
  const Matrix h = mirror * spectrum.asDiagonal() * mirror;
  std::vector<std::vector<double>> rows;
  for (const auto& column : h.colwise()) rows.emplace_back(column.begin(), column.end());
  Options dense = options_from("--start optimum --steps 20");
  Options diagonal = dense;
  dense.covariance = test::table_of(rows);
  diagonal.spectrum = std::vector(spectrum.begin(), spectrum.end());

  const Point point = point_of(dense);
  const Matrix expected = mirror * point_of(diagonal).exact.average.covariance * mirror;
  EXPECT_TRUE(point.exact.average.covariance.isApprox(expected, 1e-8));
  const Matrix sandwich = mirror * spectrum.cwiseInverse().asDiagonal() * mirror / 10;
  EXPECT_TRUE(near(point.coefficients.back().sandwich_se, std::sqrt(sandwich(kDim - 1, kDim - 1))));
}

TEST(Points, RisksOnlyIsImpliedPastTheLimitOnMatrices) {
  const Result result = predict(options_from("--dim 4097"));
  EXPECT_TRUE(result.settings.risks_only);
  EXPECT_EQ(result.problem->optimum.size(), 0);
  EXPECT_EQ(result.points.at(0).exact.last.mean.size(), 0);
  EXPECT_THAT(result.points.at(0).coefficients, IsEmpty());
}

TEST(Points, RisksOnlyChangesNoRisk) {
  const Exact whole = point_of(options_from("--dim 70 --steps 700")).exact;
  const Exact risks = point_of(options_from("--dim 70 --steps 700 --risks-only")).exact;
  EXPECT_TRUE(near(risks.last.risk, whole.last.risk));
  EXPECT_TRUE(near(risks.average.risk, whole.average.risk));
  EXPECT_TRUE(near(risks.stationary->trace, whole.stationary->covariance.trace()));
}

TEST(Settings, RepeatTheResult) {
  for (const char* arguments : {"--dim 3 --curve 3", "--spectrum 2,1 --batch 1,5 --samples 900"}) {
    const Result result = predict(options_from(arguments));
    EXPECT_EQ(to_json(predict(result.settings)), to_json(result));
  }
}

TEST(Coefficients, StandardErrorsAreTheSandwichs) {
  // The mean of y, which has variance 1: on 100 averaged batches of 4, and on the 2 rows.
  const Coefficient one = point_of(options_from(kCoin, "--batch 4 --steps 200")).coefficients.at(0);
  EXPECT_TRUE(near(one.sandwich_se, 1 / std::sqrt(400)));
  EXPECT_TRUE(near(one.data_se, 1 / std::sqrt(2)));

  const Coefficient second = point_of(options_from("--spectrum 1,4 --noise 3")).coefficients.at(1);
  EXPECT_TRUE(near(second.sandwich_se, 1.5 / std::sqrt(5000)));
  EXPECT_TRUE(std::isnan(second.data_se));
}

TEST(Predict, CallsTheLimitUnstableEvenWhereTheSolverGivesUp) {
  const Rows rows{{-3.8551936019581037, 0.08460185292707334, -0.2652186466600029},
                  {1.7845816930489815, 1.6596567831354951, 1.3021547086047724},
                  {1.6817708709908092, -0.30283986832864507, -0.023268766504119298}};
  // Rounding decides whether it does.
  try {
    EXPECT_FALSE(point_of(options_from(rows, "--steps 1e15 --step-size 100%")).stable);
  } catch (const InvalidInput& refusal) {
    EXPECT_THAT(refusal.what(), HasSubstr("step 0.1709 is unstable"));
  }
}

TEST(Warnings, ASpreadNeverPassesForAnErrorBar) {
  const Result result = predict(options_from(kEngel));
  EXPECT_THAT(result.warnings,
              Contains(HasSubstr("leaves intercept at 0.014 ± 0.001 where the optimum is 147.5")));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("--standardize")));
  EXPECT_THAT(predict(options_from(kEngel + "--standardize")).warnings, IsEmpty());
}

TEST(Warnings, TheStepsNamedAreEnoughToBeStationary) {
  const std::string problem = "--spectrum 1,0.001 --optimum 30 --steps ";
  EXPECT_THAT(predict(options_from(problem + "1000")).warnings,
              Contains(HasSubstr("stationary: that takes about 40,000 steps")));
  const Result longer = predict(options_from(problem + "40000"));
  EXPECT_THAT(longer.warnings, Not(Contains(HasSubstr("stationary"))));
  const Exact& exact = longer.points.at(0).exact;
  EXPECT_TRUE(within(exact.last.risk, exact.stationary->risk, 0.01 * exact.stationary->risk));
}

}  // namespace
}  // namespace sgdsim

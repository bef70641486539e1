#include <gtest/gtest.h>

#include <array>
#include <random>

#include "sgdsim/sgdsim.hpp"
#include "tests/support/arguments.hpp"
#include "tests/support/within.hpp"
#include "tests/theory/awkward_tables.hpp"
#include "tests/theory/naive.hpp"

namespace sgdsim {
namespace {

using test::within;
using Rows = std::vector<std::vector<double>>;
using Oracle = decltype(&naive::by_recursion);

/// What docs/theory.md promises.
constexpr double kAccuracy = 1e-8;
/// The oracle subtracts second moments in long double, after as many as 10^4 steps.
constexpr double kOracleRounding = 1e-15;

struct Case {
  Options options;
  naive::Samples samples;
  Vector start;
};

void expect_estimate(const ExactEstimate& exact, const naive::Weights& weights) {
  const Vector mean = weights.mean.cast<double>();
  const Matrix covariance =
      (weights.second_moment - weights.mean * weights.mean.transpose()).cast<double>();
  const Vector spread = covariance.diagonal().cwiseAbs().cwiseSqrt();
  ASSERT_EQ(exact.covariance.size(), covariance.size());
  for (Eigen::Index i = 0; i < mean.size(); ++i) {
    EXPECT_TRUE(within(exact.mean[i], mean[i], kAccuracy * (mean.norm() + spread[i])));
    for (Eigen::Index j = 0; j < mean.size(); ++j) {
      EXPECT_TRUE(within(exact.covariance(i, j), covariance(i, j),
                         kAccuracy * spread[i] * spread[j] +
                             kOracleRounding * (mean.squaredNorm() + spread.squaredNorm())));
    }
  }
}

void expect_agreement(const Case& one, Oracle oracle) {
  const Result result = predict(one.options);
  const Point& point = result.points.back();
  const Vector& optimum = result.problem->optimum;
  const naive::Outcome whole = oracle(one.samples, one.start, point);
  const naive::Outcome bias = oracle(naive::without_noise(one.samples, optimum), one.start, point);
  const naive::Outcome variance = oracle(one.samples, optimum, point);

  const auto expect_part = [&](const ExactEstimate& exact, naive::Weights naive::Outcome::*part) {
    const double risk = naive::risk(one.samples, optimum, whole.*part);
    const double bound =
        kAccuracy * risk + kOracleRounding * result.problem->trace_h * optimum.squaredNorm();
    EXPECT_TRUE(within(exact.risk, risk, bound));
    EXPECT_TRUE(within(exact.bias, naive::risk(one.samples, optimum, bias.*part), bound));
    EXPECT_TRUE(within(exact.variance, naive::risk(one.samples, optimum, variance.*part), bound));
    if (point.stable) expect_estimate(exact, whole.*part);
  };
  expect_part(point.exact.last, &naive::Outcome::last);
  expect_part(point.exact.average, &naive::Outcome::average);
}

class RandomProblem : public testing::TestWithParam<int> {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  double normal() { return std::normal_distribution()(random_); }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

  std::vector<double> normals(int count) {
    std::vector<double> values(count);
    for (double& value : values) value = normal();
    return values;
  }

  std::vector<double> scales(int count) {
    std::vector<double> values = normals(count);
    for (double& value : values) value = std::exp(value);
    return values;
  }

  /// Skewed, so that the cross term is not zero. It is singular if there are too few rows.
  Case table(int dim, int row_count) {
    const std::vector<double> scale = scales(dim + 1);
    Rows rows;
    for (int k = 0; k < row_count; ++k) {
      std::vector<double>& row = rows.emplace_back(normals(dim + 1));
      for (int i = 0; i <= dim; ++i) row[i] = scale[i] * (row[i] + row[i] * row[i] / 2);
    }
    return started({test::options_from(rows, ""), naive::of_table(rows), {}}, dim);
  }

  Case design(int dim) {
    constexpr std::array kKurtosis{3.0, 1.0, 1.8};
    const int kind = between(0, 2);
    const std::vector<double> spectrum = scales(dim);
    const std::vector<double> optimum = normals(dim);
    const std::vector<double> growth = between(0, 1) == 0 ? std::vector(dim, 0.0) : scales(dim);
    const double noise = one_of({0.0, 0.1, 2.0});
    return started({{.design = static_cast<Design>(kind),
                     .spectrum = spectrum,
                     .optimum = optimum,
                     .noise = noise,
                     .noise_growth = growth},
                    naive::of_design(kKurtosis[kind], spectrum, Vector::Map(optimum.data(), dim),
                                     noise, growth),
                    {}},
                   dim);
  }

  Case any_problem() {
    return between(0, 1) == 0 ? design(between(1, 4)) : table(between(1, 4), between(3, 12));
  }

  void schedule(Case& one, StepSize step_size, std::uint64_t batch, std::uint64_t steps) {
    one.options.step_size = {step_size};
    one.options.batch = {batch};
    one.options.steps = {steps};
    one.options.tail_start = one_of<std::uint64_t>({0, steps / 5, steps / 2, steps - 1});
  }

 private:
  Case started(Case one, int dim) {
    const std::vector<double> start = normals(dim);
    one.options.start = start;
    one.options.backend = BackendChoice::cpu;
    one.start = Vector::Map(start.data(), dim);
    return one;
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
};

TEST_P(RandomProblem, MomentsFollowThePlainRecursion) {
  Case one = any_problem();
  schedule(one, one_of<const char*>({"0.01%", "3%", "0.5/R2", "60%", "95%", "99.9%", "102%"}),
           one_of({1, 1, 3, 1000}), between(1, one_of({128, 300, 900})));
  expect_agreement(one, naive::by_recursion);
}

TEST_P(RandomProblem, MomentsAreThoseOfEverySamplePath) {
  Case one = table(between(1, 3), between(2, 3));
  const int batch = between(1, 2);
  schedule(one, one_of<const char*>({"10%", "70%", "150%"}), batch, between(1, 6 / batch));
  expect_agreement(one, naive::by_enumeration);
}

TEST_P(RandomProblem, EveryStatementOfThePaperHolds) {
  Case one = any_problem();
  schedule(one, one_of<const char*>({"1e-6/R2", "0.05/R2", "0.5/R2", "0.999/R2"}),
           one_of({1, 1, 8}), std::llround(std::pow(10, between(0, 48) / 4.0)));
  const Result result = bounds(one.options);
  ASSERT_FALSE(result.statements.empty());
  for (const Statement& statement : result.statements) {
    EXPECT_EQ(statement.holds, true)
        << statement.name << ": " << statement.value << " against " << statement.bound;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomProblem, testing::Range(0, 150));

// Past 16 features, S is stored only if the table is tall; otherwise each product is a pass.
class WideTable : public RandomProblem {};

TEST_P(WideTable, MomentsFollowThePlainRecursion) {
  Case one = table(17, GetParam());
  schedule(one, "80%", 2, 270);
  one.options.tail_start = 135;
  expect_agreement(one, naive::by_recursion);
}

INSTANTIATE_TEST_SUITE_P(Rows, WideTable, testing::Values(40, 310));

class AwkwardTable : public testing::TestWithParam<test::Awkward> {};

// The last point is solved on bases that other steps and horizons have left.
TEST_P(AwkwardTable, MomentsAfterASweepFollowThePlainRecursion) {
  constexpr int kDim = 18;
  const Rows rows = awkward_table(GetParam(), 60, kDim);
  for (const char* steps : {"--steps 7,150,400", "--steps 9,90"}) {
    expect_agreement({test::options_from(rows, std::string("--step-size 0.01%,40%,90% ") + steps),
                      naive::of_table(rows), Vector::Zero(kDim)},
                     naive::by_recursion);
  }
}

INSTANTIATE_TEST_SUITE_P(Kinds, AwkwardTable, testing::ValuesIn(test::kAwkward));

TEST(BadlyScaledTable, KeepsASpreadFarBelowTheBias) {
  Rows rows;
  for (int k = 0; k < 20; ++k) rows.push_back({400.0 + 90 * k, 1, 150 + 45.0 * k + 17 * (k % 5)});
  expect_agreement({test::options_from(rows, ""), naive::of_table(rows), Vector::Zero(2)},
                   naive::by_recursion);
}

}  // namespace
}  // namespace sgdsim

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/core/segments.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/kernels/experiment.hpp"
#include "tests/kernels/reference.hpp"
#include "tests/support/within.hpp"

namespace sgdsim::test {
namespace {

constexpr Family kFamilies[] = {Family::gaussian, Family::rademacher, Family::uniform,
                                Family::table};
constexpr Precision kPrecisions[] = {Precision::f32, Precision::f64};
constexpr std::uint64_t kFarChain = (std::uint64_t{1} << 32) - 3;

std::string describe(const Experiment& experiment) {
  const ChainSettings& settings = experiment.settings;
  return (testing::Message() << "family " << static_cast<int>(experiment.distribution.family)
                             << ", d = " << experiment.distribution.dim() << ", batch "
                             << settings.batch
                             << (settings.precision == Precision::f32 ? ", f32" : ", f64")
                             << ", shape " << settings.shape)
      .GetString();
}

/// The plain loop's last iterates and tail averages of one variant, chain after chain.
std::pair<std::vector<double>, std::vector<double>> naive_chains(const Experiment& experiment,
                                                                 const Variant& variant,
                                                                 std::vector<double> samples,
                                                                 std::uint64_t tail_start,
                                                                 std::uint64_t steps) {
  const ChainSettings& settings = experiment.settings;
  const std::size_t dim = settings.start.size();
  if (!variant.noisy) {
    for (std::size_t at = dim; at < samples.size(); at += dim + 1) samples[at] = 0;
  }
  const std::vector<double> start = variant.at_optimum ? std::vector<double>(dim) : settings.start;
  const std::size_t per_chain = steps * settings.batch * (dim + 1);
  std::vector<double> last;
  std::vector<double> average;
  for (std::size_t at = 0; at < samples.size(); at += per_chain) {
    const auto iterates = reference::sgd(start, std::span(samples).subspan(at, per_chain),
                                         variant.step_size, settings.batch);
    std::ranges::copy(iterates.back(), std::back_inserter(last));
    std::ranges::copy(reference::average(iterates, tail_start, steps), std::back_inserter(average));
  }
  return {last, average};
}

/// Holds every shape and variant to the plain loop on the back end's own samples.
void expect_naive_sgd(Experiment& experiment, Range chains, std::uint64_t tail_start,
                      std::uint64_t steps) {
  const auto samples = experiment.replay(chains, {0, steps * experiment.settings.batch});
  std::vector<std::pair<std::vector<double>, std::vector<double>>> expected;
  for (const Variant& variant : experiment.settings.variants) {
    expected.push_back(naive_chains(experiment, variant, samples, tail_start, steps));
  }
  const std::vector<std::string> shapes = experiment.shapes(chains.count);
  ASSERT_FALSE(shapes.empty());
  for (const std::string& shape : shapes) {
    experiment.settings.shape = shape;
    SCOPED_TRACE(describe(experiment));
    const auto wave = experiment.start(chains);
    wave->advance(tail_start, std::nullopt);
    wave->advance(steps, 0);
    for (std::size_t variant = 0; variant < expected.size(); ++variant) {
      const Estimate average{variant, {0}, steps - tail_start};
      EXPECT_TRUE(all_within(experiment.read(*wave, {variant}, chains.count),
                             expected[variant].first, experiment.rounding(steps)));
      EXPECT_TRUE(all_within(experiment.read(*wave, average, chains.count),
                             expected[variant].second, experiment.rounding(steps)));
    }
  }
}

/// x and then eta, from the documented addresses.
std::vector<double> documented_sample(const Experiment& experiment, std::uint64_t chain,
                                      std::uint64_t sample) {
  const Distribution& law = experiment.distribution;
  const std::uint64_t seed = experiment.settings.seed;
  const std::size_t dim = law.dim();
  if (law.family == Family::table) {
    const std::size_t row = reference::row(seed, chain, sample, law.rows());
    std::vector<double> x(&law.features[row * dim], &law.features[row * dim] + dim);
    x.push_back(law.residuals[row]);
    return x;
  }
  const auto variate = law.family == Family::gaussian  ? reference::gaussian
                       : law.family == Family::uniform ? reference::uniform
                                                       : reference::rademacher;
  std::vector<double> x;
  double variance = law.noise * law.noise;
  for (std::size_t i = 0; i < dim; ++i) {
    x.push_back(std::sqrt(law.eigenvalues[i]) * variate(seed, chain, sample, dim, i));
    if (!law.noise_growth.empty()) variance += law.noise_growth[i] * x[i] * x[i];
  }
  x.push_back(std::sqrt(variance) * reference::noise(seed, chain, sample));
  return x;
}

class Chains : public BackendTest {
 protected:
  /// 67 leaves a vector and a warp part full.
  static std::uint64_t awkward_count() { return emulated() ? 5 : 67; }
};
SGDSIM_TEST_ON_EVERY_BACKEND(Chains);

TEST_P(Chains, SamplesComeFromTheirDocumentedAddresses) {
  // A GPU's log2 is off by up to 2^-22 near 1. That moves a radius r by about 2^-22 / r, and no
  // radius among these few thousand should be below 2^-8.
  constexpr double kVariateError = 0x1p-14;
  for (const Family family : kFamilies) {
    for (const std::size_t dim : {1, 6, 131}) {
      const Experiment experiment(backend(), {family, dim, Precision::f64, 1, dim == 6});
      SCOPED_TRACE(describe(experiment));
      // The second range carries into the counter's high word.
      for (const Range samples : {Range{0, 3}, Range{(std::uint64_t{1} << 34) - 3, 6}}) {
        const Range chains{kFarChain, 5};
        std::vector<double> expected;
        for (std::uint64_t chain = chains.first; chain < chains.end(); ++chain) {
          for (std::uint64_t sample = samples.first; sample < samples.end(); ++sample) {
            std::ranges::copy(documented_sample(experiment, chain, sample),
                              std::back_inserter(expected));
          }
        }
        EXPECT_TRUE(all_within(experiment.replay(chains, samples), expected,
                               family == Family::table ? 0 : kVariateError));
      }
    }
  }
}

TEST_P(Chains, EqualNaiveSgdAtAwkwardSizes) {
  for (const Family family : kFamilies) {
    for (const Precision precision : kPrecisions) {
      for (const std::size_t dim : {1, 3, 17, 100}) {
        Experiment experiment(backend(), {family, dim, precision});
        expect_naive_sgd(experiment, {0, 1}, 0, 2);
        expect_naive_sgd(experiment, {kFarChain, awkward_count()}, 5, emulated() ? 10 : 79);
      }
    }
  }
}

TEST_P(Chains, EqualNaiveSgdInManyDimensions) {
  for (const Family family : kFamilies) {
    for (const std::size_t dim : {300, 1025, 9001}) {
      if (emulated() && dim == 9001 && family != Family::gaussian) continue;
      Experiment experiment(backend(), {family, dim});
      expect_naive_sgd(experiment, {1, 2}, 1, 3);
    }
  }
}

TEST_P(Chains, EqualNaiveSgdOverSeveralSegments) {
  for (const Family family : {Family::gaussian, Family::table}) {
    Experiment experiment(backend(), {family, 10});
    expect_naive_sgd(experiment, {0, emulated() ? 1 : awkward_count()}, 250, 530);
  }
}

TEST_P(Chains, EqualNaiveSgdOnATableTooLargeForTheNearestMemory) {
  for (const Precision precision : kPrecisions) {
    Experiment experiment(
        backend(), {.family = Family::table, .dim = 20, .precision = precision, .rows = 30'011});
    expect_naive_sgd(experiment, {0, awkward_count()}, 3, emulated() ? 10 : 150);
  }
}

TEST_P(Chains, EqualNaiveSgdWithBatchesAndGrowingNoise) {
  for (const Family family : kFamilies) {
    for (const Precision precision : kPrecisions) {
      for (const std::uint64_t batch : {1, 3, 70}) {
        if (emulated() && batch == 70) continue;
        Experiment experiment(backend(), {family, 18, precision, batch, family != Family::table});
        expect_naive_sgd(experiment, {2, awkward_count()}, 1, 5);
      }
    }
  }
}

TEST_P(Chains, VariantsShareTheirSamples) {
  for (const Family family : {Family::gaussian, Family::table}) {
    for (const std::uint64_t batch : {1, 2}) {
      Experiment experiment(backend(), {family, 21, Precision::f32, batch});
      const double step = experiment.settings.variants[0].step_size;
      experiment.settings.variants = {{step},     {step, false}, {step, true, true},
                                      {step / 2}, {step / 3},    {step / 4, false}};
      expect_naive_sgd(experiment, {0, awkward_count()}, 2, 7);
    }
  }
}

TEST_P(Chains, ADivergingVariantSpoilsNoOther) {
  Experiment experiment(backend(), {});
  experiment.settings.variants.push_back({1e20});
  const auto wave = experiment.start({0, 9});
  wave->advance(10, std::nullopt);
  EXPECT_EQ(wave->reduce({0}, Detail::risks).diverged, 0U);
  const Moments diverged = wave->reduce({1}, Detail::matrices);
  EXPECT_EQ(diverged.diverged, 9U);
  EXPECT_EQ(diverged.risk.count, 9U);
  EXPECT_FALSE(std::isfinite(diverged.risk.mean));
  EXPECT_TRUE(diverged.largest_risks.empty());
}

TEST_P(Chains, AChainIsTheSameInAnyWave) {
  for (const Family family : {Family::gaussian, Family::table}) {
    const Experiment experiment(backend(), {family, 17});
    const auto last_of_chain_40 = [&](Range chains) {
      const auto wave = experiment.start(chains);
      wave->advance(9, std::nullopt);
      const auto errors = experiment.read(*wave, {}, chains.count);
      return std::vector(errors.begin() + 17 * (40 - chains.first),
                         errors.begin() + 17 * (41 - chains.first));
    };
    EXPECT_TRUE(
        all_within(last_of_chain_40({40, 1}), last_of_chain_40({3, 67}), experiment.rounding(9)));
  }
}

TEST_P(Chains, NoTwoShareDraws) {
  const Experiment experiment(backend(), {.dim = 5});
  // Neighbouring normals hold 48 random bits, so a repeat among a few thousand is a shared block.
  std::set<std::pair<double, double>> pairs;
  std::size_t count = 0;
  for (const std::uint64_t first : {std::uint64_t{0}, std::uint64_t{1} << 32}) {
    const auto samples = experiment.replay({first, 67}, {0, 16});
    for (std::size_t at = 0; at < samples.size(); at += 6, ++count) {
      pairs.emplace(samples[at], samples[at + 1]);
    }
  }
  EXPECT_EQ(pairs.size(), count);
}

TEST_P(Chains, PausingAndRestoringChangeNoBit) {
  for (const Family family : {Family::gaussian, Family::table}) {
    Experiment experiment(backend(), {family, 10, Precision::f32, emulated() ? 1U : 3U});
    const Range chains{5, emulated() ? 1 : awkward_count()};
    const std::uint64_t pause = core::segment_length(10, experiment.settings.batch);
    const Estimate average{0, {0}, pause + 3};
    for (const std::string& shape : experiment.shapes(chains.count)) {
      experiment.settings.shape = shape;
      SCOPED_TRACE(describe(experiment));
      const auto unbroken = experiment.start(chains);
      unbroken->advance(pause + 3, 0);

      const auto before = experiment.start(chains);
      before->advance(pause, 0);
      before->observe(0);
      const std::vector<std::byte> state = before->save();
      const auto after = experiment.start(chains);
      EXPECT_THROW(after->restore(pause, std::span(state).subspan(1)), InvalidInput);
      after->restore(pause, state);
      after->advance(pause + 3, 0);

      for (const Estimate& estimate : {Estimate{}, average}) {
        EXPECT_EQ(experiment.read(*after, estimate, chains.count),
                  experiment.read(*unbroken, estimate, chains.count));
      }
      EXPECT_EQ(after->observations(0).trace.mean, before->observations(0).trace.mean);
    }
  }
}

TEST_P(Chains, AFewHaveTheBitsThatTheyHaveAmongMany) {
  for (const std::size_t dim : {3, 70}) {
    Experiment experiment(backend(), {Family::table, dim});
    for (const std::uint64_t batch : {1, 3}) {
      experiment.settings.batch = batch;
      const auto average_of = [&](std::uint64_t chains) {
        const auto wave = experiment.start({0, chains});
        wave->advance(9, 0);
        return experiment.read(*wave, {0, {0}, 9}, chains);
      };
      for (const std::string& shape : experiment.shapes(32)) {
        experiment.settings.shape = shape;
        const std::vector<double> many = average_of(32);
        for (const std::uint64_t chains : {1, 5, 11, 21}) {
          EXPECT_EQ(average_of(chains), std::vector(many.data(), many.data() + chains * dim))
              << describe(experiment) << ", " << chains << " chains";
        }
      }
    }
  }
}

TEST_P(Chains, SumsCombineIntoWindowsAndAWaveStartsAfresh) {
  Experiment experiment(backend(), {.precision = Precision::f64});
  experiment.settings.sums = 3;
  const auto wave = experiment.start({100, 9});
  wave->advance(2, 1);
  wave->observe(0);

  const Range chains{7, 4};
  wave->start(chains);
  wave->advance(3, 2);
  wave->advance(7, 1);
  wave->clear(2);
  wave->advance(12, 2);
  const auto expected = naive_chains(experiment, experiment.settings.variants[0],
                                     experiment.replay(chains, {0, 12}), 3, 12);
  EXPECT_TRUE(all_within(experiment.read(*wave, {0, {1, 2}, 9}, chains.count), expected.second,
                         experiment.rounding(12)));
  EXPECT_EQ(wave->observations(0).trace.mean, 0);
}

TEST_P(Chains, AFoldLeavesEachSumHoldingThoseAfterIt) {
  Experiment experiment(backend(), {.precision = Precision::f64});
  experiment.settings.sums = 3;
  const Range chains{30, 5};
  const auto wave = experiment.start(chains);
  const std::vector<std::size_t> sums{1, 2, 0};
  for (std::size_t k = 0; k < sums.size(); ++k) wave->advance(4 * (k + 1), sums[k]);
  wave->fold(sums);
  for (std::size_t variant = 0; variant < experiment.settings.variants.size(); ++variant) {
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const auto expected = naive_chains(experiment, experiment.settings.variants[variant],
                                         experiment.replay(chains, {0, 12}), 4 * k, 12);
      EXPECT_TRUE(all_within(experiment.read(*wave, {variant, {sums[k]}, 12 - 4 * k}, chains.count),
                             expected.second, experiment.rounding(12)));
    }
  }
}

TEST_P(Chains, ALongAverageKeepsGrowingInF32) {
  if (emulated()) GTEST_SKIP() << "too many steps to emulate";
  const std::vector<double> one{1};
  const std::vector<double> zero{0};
  const auto model = backend().load({Family::table, one, 0, {}, one, zero});
  ChainSettings settings{.start = one, .variants = {{0x1p-40}}};
  settings.shape = model->shapes(settings, 1).front();
  const auto wave = model->wave(settings, 1);
  wave->start({0, 1});
  constexpr std::uint64_t kSteps = 20'000'000;  // A plain f32 sum stops at 2^24.
  wave->advance(kSteps, 0);
  EXPECT_TRUE(within(wave->reduce({0, {0}, kSteps}, Detail::means).mean[0], 1, kSteps * 0x1p-40));
}

}  // namespace
}  // namespace sgdsim::test

// The solvers that learn from earlier calls, on a small dense stand-in for S.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "host/theory/contour.hpp"
#include "host/theory/memo.hpp"
#include "host/theory/resolvent.hpp"

namespace sgdsim {
namespace {

class Reuse : public testing::Test {
 protected:
  static constexpr Index kSize = 300;

  /// Like a table's: positive semi-definite, on the scale of the eigenvalues, which span 1e8.
  Reuse()
      : lambda(Array::LinSpaced(kSize, 0, std::log(1e-8)).exp()),
        spectrum{2 * lambda, lambda.square()},
        fourth(kSize, kSize) {
    for (Index k = 0; k < fourth.size(); ++k) fourth(k) = 1 + 3 * std::sin(0.37 * k * k);
    fourth = lambda.matrix().asDiagonal() * fourth;
    fourth = fourth * fourth.transpose() / kSize;
  }

  LinearMap counted_product() {
    return [this](const Array& x) -> Array {
      ++products;
      return fourth * x.matrix();
    };
  }

  void solve_along_a_contour(Resolvent& resolvent, double step_size, std::uint64_t steps) {
    const Step step(lambda, spectrum, step_size, 1);
    for (const Node& node : talbot_contour(steps, 0, -1, kFullAccuracy).nodes) {
      const ComplexArray source = lambda / (node.shift + step.a);
      const ComplexArray x = resolvent.solve(step, node.shift, source, 1e-14);
      const ComplexArray fed = step.c * (fourth * x.matrix()).array();
      // In every entry: the tolerance, times the length of S's rows.
      const Array room = 1e-14 * kSize * (source.abs() + fed.abs());
      EXPECT_TRUE((((node.shift + step.decay) * x - fed - source).abs() <= room).all());
    }
  }

  Array lambda;
  PairSpectrum spectrum;
  Matrix fourth;
  int products = 0;
};

TEST_F(Reuse, AResolventRepeatsAContourForFewProducts) {
  Resolvent resolvent(spectrum, counted_product(), 128, 1);
  solve_along_a_contour(resolvent, 0.05, 5000);
  const int first = products;
  solve_along_a_contour(resolvent, 0.05, 5001);
  EXPECT_LT(products - first, first / 4);
}

TEST_F(Reuse, AResolventIsRightWhateverItHoldsOrHasRoomFor) {
  for (const Index capacity : {12, 128}) {
    Resolvent resolvent(spectrum, counted_product(), capacity, 1);
    for (const std::uint64_t steps : {1000UL, 100'000'000'000'000UL, 200UL, 1'000'000UL}) {
      for (const double step_size : {0.09, 1e-7})
        solve_along_a_contour(resolvent, step_size, steps);
    }
  }
}

TEST_F(Reuse, ASpanStaysOrthonormalAmongNearlyEqualVectors) {
  Span span(spectrum.products, 128, 1);
  for (Array x = 1 / lambda; !span.is_full(); x *= 1 - 0.1 * lambda) {
    Array rest = x / x.maxCoeff();
    span.remove_from(rest);
    span.add(rest / span.norm(rest));
  }
  const Matrix gram = span.dot(spectrum.products.matrix().asDiagonal() * span.all());
  EXPECT_TRUE(gram.isIdentity(kSize * std::numeric_limits<double>::epsilon()));
}

TEST_F(Reuse, AMemoGivesEachProductToRounding) {
  constexpr int kSteps = 128;
  for (const Index capacity : {6, 64}) {
    products = 0;
    Memo memo(counted_product(), spectrum.products, kSize, capacity, 1);
    Array x = 1e-200 / lambda;
    for (int k = 0; k < kSteps; ++k) {
      // What it may drop, by Cauchy and Schwarz.
      const Array room = 1e-14 * (lambda * x).matrix().stableNorm() *
                         (fourth * lambda.inverse().matrix().asDiagonal()).rowwise().norm();
      EXPECT_TRUE(((memo(x) - (fourth * x.matrix()).array()).abs() <= room).all()) << k;
      x *= 1 - 0.1 * lambda;
    }
  }
  EXPECT_LT(products, kSteps / 2);
}

}  // namespace
}  // namespace sgdsim

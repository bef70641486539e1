#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "host/theory/eigenvalues.hpp"
#include "host/theory/law.hpp"
#include "host/theory/solver.hpp"
#include "host/theory/spectrum_grid.hpp"

namespace sgdsim {
namespace {

/// E z^4.
double kurtosis_of(Family family) {
  if (family == Family::rademacher) return 1;
  return family == Family::uniform ? 1.8 : 3;
}

/// On diagonals, S is diag(Var x_i^2) + lambda lambda', so everything costs O(d). In a sketch, an
/// entry is the sum over `count` coordinates of one eigenvalue.
class DesignLaw final : public WholeLaw {
 public:
  DesignLaw(const Array& eigenvalues, const Array& counts, double kurtosis, Algebra& algebra)
      : WholeLaw(eigenvalues, true),
        algebra_(algebra),
        kurtosis_(kurtosis),
        square_variances_((kurtosis - 1) * eigenvalues.square()),
        traces_(counts * eigenvalues) {}

  DesignLaw(const Problem& problem, Algebra& algebra)
      : DesignLaw(problem.eigenvalues, Array::Ones(problem.rank()), kurtosis_of(problem.family),
                  algebra) {
    noise_ = problem.noise * problem.noise * eigenvalues();
    if (problem.noise_growth.size() > 0) noise_ += fourth_moment(problem.noise_growth);
  }

  [[nodiscard]] const Array& noise() const override { return noise_; }

  Array fourth_moment(const Array& moment) override {
    return square_variances_ * moment + (eigenvalues() * moment).sum() * traces_;
  }

  [[nodiscard]] bool is_skewed() const override { return false; }
  Array skew(const Array& mean) override { return Array::Zero(mean.size()); }

  ComplexArray solve(Part /*part*/, const Step& step, Complex shift, const ComplexArray& source,
                     double /*tolerance*/) override {
    return sherman_morrison(step, shift, source);
  }

  Array stationary(const Step& step) override {
    return sherman_morrison<double>(step, 0, step.c * noise_);
  }

  Array solve_stationary(const Step& step) override {
    const auto variances = upload(algebra_, square_variances_.matrix());
    const auto lambda = upload(algebra_, eigenvalues().matrix());
    const auto product = [&](const DeviceMatrix& moment, DeviceMatrix& image) {
      algebra_.multiply(*variances, moment, image);
      algebra_.axpby(algebra_.dot(*lambda, moment), *lambda, 1, image);
    };
    return solve_on_back_end(algebra_, product, step.decay, step.c, step.c * noise_);
  }

  /// Where sum a_i / (2 B - (kurtosis + B - 2) a_i) reaches 1.
  double max_step_size(std::uint64_t batch) override {
    const auto b = static_cast<double>(batch);
    const double steepest = eigenvalues().maxCoeff();
    const auto excess = [&](double largest_a) {
      const auto a = eigenvalues() * (largest_a / steepest);
      return (a / (2 * b - (kurtosis_ + b - 2) * a).max(a / 2)).sum() - 1;
    };
    const double steepest_alone = 2 * b / (kurtosis_ + b - 1);
    if (excess(steepest_alone) <= 0) return steepest_alone / steepest;
    std::uintmax_t iterations = 200;
    const auto [low, high] = boost::math::tools::toms748_solve(
        excess, 0.0, steepest_alone, boost::math::tools::eps_tolerance<double>(), iterations);
    return (low + high) / 2 / steepest;
  }

  double growth(const Step& step) override {
    const Array decay = step.decay - step.c * square_variances_;
    const Array factor = (step.c * eigenvalues() * traces_).sqrt();
    Index slowest = 0;
    decay.minCoeff(&slowest);
    return largest_growth(decay, factor[slowest] * factor[slowest], [&](const Array& scale) {
      const double square = (scale * factor).square().sum();
      return Eigenpair{square, scale * factor / std::sqrt(square)};
    });
  }

  [[nodiscard]] double largest_eigenvalue(const Array& matrix) const override {
    return matrix.maxCoeff();
  }

  Sketch sketch(const Array& start, std::uint64_t /*batch*/, double /*max_step_size*/) override {
    const SpectrumGrid grid(eigenvalues());
    auto law = std::make_unique<DesignLaw>(grid.nodes(), grid.gather(Array::Ones(size())),
                                           kurtosis_, algebra_);
    law->noise_ = grid.gather(noise_);
    return {std::move(law), grid.gather(start.square()).sqrt()};
  }

 private:
  [[nodiscard]] double variance_of_square(Index coordinate) const override {
    const double lambda = eigenvalues()[coordinate];
    return square_variances_[coordinate] + lambda * (traces_[coordinate] - lambda);
  }

  template <typename Scalar>
  [[nodiscard]] Eigen::ArrayX<Scalar> sherman_morrison(const Step& step, Scalar shift,
                                                       const Eigen::ArrayX<Scalar>& source) const {
    const Array& lambda = eigenvalues();
    Eigen::ArrayX<Scalar> solution = (shift + (step.decay - step.c * square_variances_)).inverse();
    const Scalar feedback = step.c * (lambda * traces_ * solution).sum();
    const Scalar trace = (lambda * solution * source).sum() / (1.0 - feedback);
    solution *= source + (step.c * trace) * traces_;
    return solution;
  }

  Algebra& algebra_;
  double kurtosis_;
  Array square_variances_;
  Array traces_;  ///< count lambda.
  Array noise_;
};

}  // namespace

std::unique_ptr<WholeLaw> make_design_law(const Problem& problem, Algebra& algebra) {
  return std::make_unique<DesignLaw>(problem, algebra);
}

}  // namespace sgdsim

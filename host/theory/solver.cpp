#include "host/theory/solver.hpp"

#include <fmt/core.h>

#include "host/support/monitor.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {

std::unique_ptr<DeviceMatrix> upload(Algebra& algebra, const Eigen::Ref<const Matrix>& matrix) {
  auto copy = algebra.matrix(matrix.rows(), matrix.cols());
  copy->upload({matrix.data(), copy->size()});
  return copy;
}

Matrix download(const DeviceMatrix& matrix) {
  Matrix copy(matrix.rows(), matrix.columns());
  matrix.download({copy.data(), matrix.size()});
  return copy;
}

Matrix solve_on_back_end(
    Algebra& algebra, const std::function<void(const DeviceMatrix&, DeviceMatrix&)>& fourth_moment,
    const Matrix& weights, double c, const Matrix& source) {
  constexpr double kTolerance = 1e-15;
  const double unit = unit_of(source.cwiseAbs().maxCoeff());
  const auto device_weights = upload(algebra, weights);
  const auto inverse_weights = upload(algebra, weights.cwiseInverse());
  const auto solution = upload(algebra, source / unit);
  const auto residual = algebra.matrix(source.rows(), source.cols());
  const auto direction = algebra.matrix(source.rows(), source.cols());
  const auto image = algebra.matrix(source.rows(), source.cols());
  const auto scratch = algebra.matrix(source.rows(), source.cols());

  // From X = R / W the residual is c S[X], which makes the stopping rule safe on badly scaled data.
  algebra.multiply(*solution, *inverse_weights, *solution);
  fourth_moment(*solution, *image);
  algebra.axpby(c, *image, 0, *residual);
  algebra.multiply(*residual, *inverse_weights, *direction);
  double rho = algebra.dot(*residual, *direction);
  const double goal = kTolerance * kTolerance * rho;

  for (int iteration = 0; rho > goal; ++iteration) {
    if (iteration == kMostSolverIterations) fail_to_solve();
    interruption_point();
    fourth_moment(*direction, *image);
    algebra.multiply(*device_weights, *direction, *scratch);
    algebra.axpby(1, *scratch, -c, *image);
    const double length = rho / algebra.dot(*direction, *image);
    algebra.axpby(length, *direction, 1, *solution);
    algebra.axpby(-length, *image, 1, *residual);

    algebra.multiply(*residual, *inverse_weights, *scratch);
    const double previous_rho = rho;
    rho = algebra.dot(*residual, *scratch);
    algebra.axpby(1, *scratch, rho / previous_rho, *direction);
  }
  return unit * download(*solution);
}

void fail_to_solve() {
  throw InvalidInput(fmt::format(
      "the theory's solver did not converge in {} iterations; choose a step size further from the "
      "stability limit",
      kMostSolverIterations));
}

}  // namespace sgdsim

#pragma once

#include <functional>
#include <memory>

#include "host/theory/packing.hpp"
#include "kernels/backend/algebra.hpp"

namespace sgdsim {

std::unique_ptr<DeviceMatrix> upload(Algebra& algebra, const Eigen::Ref<const Matrix>& matrix);
Matrix download(const DeviceMatrix& matrix);

/// The X with W o X - c S[X] = R, for a positive W, to the last digit. It takes conjugate
/// gradients, preconditioned by W and wholly on the back end. R has any shape that S takes.
Matrix solve_on_back_end(
    Algebra& algebra, const std::function<void(const DeviceMatrix&, DeviceMatrix&)>& fourth_moment,
    const Matrix& weights, double c, const Matrix& source);

inline constexpr int kMostSolverIterations = 1000;
[[noreturn]] void fail_to_solve();

}  // namespace sgdsim

#include "kernels/cpu/reduce.hpp"

#include <cblas.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/serial_blas.hpp"
#include "kernels/cpu/threads.hpp"

namespace sgdsim::cpu {
namespace {

using Eigen::Index;
using Eigen::Map;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A chunk stays in the L2 cache, and leaves work for every thread of a small wave, unless its
/// matrices would then cost more to merge than to form.
std::uint64_t chunk_chains(std::size_t dim, Detail detail) {
  constexpr std::size_t kCachedEntries = 1 << 14;
  if (detail == Detail::matrices) return std::max<std::size_t>(kCachedEntries / dim, 512);
  return std::clamp<std::size_t>(kCachedEntries / dim, 1, 256);
}

/// The sum of the columns' outer products.
std::vector<double> gram(const MatrixXd& columns) {
  const auto dim = static_cast<int>(columns.rows());
  std::vector<double> entries(columns.rows() * columns.rows());
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, dim, static_cast<int>(columns.cols()), 1,
              columns.data(), dim, 0, entries.data(), dim);
  Map<MatrixXd> matrix(entries.data(), dim, dim);
  matrix.triangularView<Eigen::StrictlyUpper>() = matrix.transpose();
  return entries;
}

std::vector<double> entries_of(const VectorXd& vector) { return {vector.begin(), vector.end()}; }

/// Takes the mean from each chain's errors, and sums the powers of what is left.
void centre(double* errors, Index chains, Moments& moments) {
  const std::size_t dim = moments.mean.size();
  const double* const mean = moments.mean.data();
  double* const scatter = moments.scatter.data();
  double* const third = moments.third.data();
  double* const fourth = moments.fourth.data();
  for (Index chain = 0; chain < chains; ++chain, errors += dim) {
#pragma omp simd
    for (std::size_t i = 0; i < dim; ++i) {
      const double deviation = errors[i] -= mean[i];
      const double square = deviation * deviation;
      scatter[i] += square;
      third[i] += square * deviation;
      fourth[i] += square * square;
    }
  }
}

/// Overwrites `errors`, which has a column for each chain.
Moments reduce_chunk(MatrixXd& errors, std::span<const double> eigenvalues, Detail detail,
                     std::span<double> risks) {
  const Index dim = errors.rows();
  const Map<const VectorXd> lambda(eigenvalues.data(), dim);
  for (Index chain = 0; chain < errors.cols(); ++chain) {
    risks[chain] = errors.col(chain).cwiseAbs2().dot(lambda) / 2;
  }
  Moments moments;
  moments.risk = ScalarMoments::of(risks);
  if (detail == Detail::risks) return moments;

  // Measured from the first chain, equal chains have exactly their own mean and no scatter.
  const VectorXd origin = errors.col(0);
  VectorXd shift = VectorXd::Zero(dim);
  for (const auto& chain : errors.colwise()) shift += chain - origin;
  moments.mean = entries_of(origin + shift / static_cast<double>(errors.cols()));

  moments.scatter = moments.third = moments.fourth = std::vector<double>(dim);
  centre(errors.data(), errors.cols(), moments);
  if (detail == Detail::matrices) moments.scatter = gram(errors);
  return moments;
}

}  // namespace

Moments reduce(const ErrorReader& read, std::uint64_t chains, std::span<const double> eigenvalues,
               Detail detail, int threads) {
  const SerialBlas serial_blas;
  const auto dim = static_cast<Index>(eigenvalues.size());
  const std::uint64_t chunk = std::min(chains, chunk_chains(dim, detail));
  std::vector<double> risks(chains);
  std::vector<Moments> parts((chains + chunk - 1) / chunk);
  parallel_for(parts.size(), threads, [&](std::size_t part, int /*thread*/) {
    const Range own{part * chunk, std::min(chunk, chains - part * chunk)};
    MatrixXd errors(dim, own.count);
    read(own, std::span(errors.data(), errors.size()));
    parts[part] =
        reduce_chunk(errors, eigenvalues, detail, std::span(risks).subspan(own.first, own.count));
  });
  Moments total = std::move(parts.front());
  for (const Moments& part : std::span(parts).subspan(1)) total.merge(part);
  total.diverged = std::erase_if(risks, [](double risk) { return !std::isfinite(risk); });
  keep_largest(risks);
  total.largest_risks.assign(risks.begin(), risks.end());
  return total;
}

}  // namespace sgdsim::cpu

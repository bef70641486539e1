#include "kernels/cpu/sample_source.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/cpu/threads.hpp"

namespace sgdsim::cpu {
namespace {

template <class Real>
std::size_t padded_row(std::size_t dim) {
  constexpr std::size_t kLine = kCacheLine / sizeof(Real);
  return dim < kLine ? std::bit_ceil(round_up(dim, 4)) : round_up(dim, kLine);
}

}  // namespace

template <class Real>
SampleSource<Real>::SampleSource(const Distribution& distribution, int threads)
    : family(distribution.family),
      dim(distribution.dim()),
      noise(static_cast<Real>(distribution.noise)),
      scales(round_up(dim, 4)),
      noise_growth(distribution.noise_growth.size()),
      rows(static_cast<std::uint32_t>(distribution.rows())),
      row_stride(padded_row<Real>(dim)),
      features(rows * row_stride),
      residuals(rows) {
  std::ranges::transform(distribution.eigenvalues, scales.data(),
                         [](double eigenvalue) { return std::sqrt(eigenvalue); });
  std::ranges::copy(distribution.noise_growth, noise_growth.data());
  std::ranges::copy(distribution.residuals, residuals.data());
  constexpr std::size_t kRowsAtOnce = 4096;
  parallel_for(rows / kRowsAtOnce + 1, threads, [&](std::size_t block, int /*thread*/) {
    const std::size_t end = std::min<std::size_t>((block + 1) * kRowsAtOnce, rows);
    for (std::size_t row = block * kRowsAtOnce; row < end; ++row) {
      std::copy_n(&distribution.features[row * dim], dim, &features[row * row_stride]);
    }
  });
}

template struct SampleSource<float>;
template struct SampleSource<double>;

}  // namespace sgdsim::cpu

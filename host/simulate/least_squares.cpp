#include "host/simulate/least_squares.hpp"

#include <cblas.h>
#include <lapack.h>

#include <algorithm>
#include <bit>

#include "host/support/limits.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/threads.hpp"

namespace sgdsim {
namespace {

constexpr std::uint64_t kChunk = 128;  ///< Samples to one rank-k update.
/// The CPU draws for aligned groups of chains, none larger than this, so blocks are aligned too.
constexpr std::uint64_t kLargestBlock = 32;
constexpr std::uint64_t kGramCellsPerThread = std::uint64_t{1} << 22;
constexpr std::uint64_t kWorkPerCall = std::uint64_t{1} << 27;
/// Drawing a coordinate takes about as long as this many multiplications in a rank-k update.
constexpr std::uint64_t kDrawCost = 32;
/// After whitening, rounding leaves a missing direction a pivot near 1e-15 of the largest.
constexpr double kSingularPivot = 1e-11;

}  // namespace

LeastSquares::LeastSquares(const Engine& engine, const Experiment& experiment)
    : model_(&engine.model),
      seed_(experiment.seed),
      threads_(engine.threads),
      whitening_(engine.problem.eigenvalues.cwiseSqrt().cwiseInverse()),
      width_(engine.problem.rank() + 1),
      block_(std::bit_floor(
          std::clamp<std::uint64_t>(kGramCellsPerThread / (width_ * width_), 1, kLargestBlock))) {
  const auto cells = static_cast<double>(width_ * (block_ * (width_ + kChunk) + width_));
  require_memory(cells * threads_ * sizeof(double), "--mle");
  buffers_.resize(threads_ * block_ * kChunk * width_);
  for (std::size_t point = 0; point < experiment.schedules.size(); ++point) {
    const Schedule& schedule = experiment.schedules[point];
    points_at_[schedule.steps * schedule.batch].push_back(point);
  }
  if (engine.device.backend != "cpu") {
    host_ = cpu::open(threads_);
    host_model_ = host_->load(engine.problem.distribution());
    model_ = host_model_.get();
  }
}

void LeastSquares::advance(Range chains, FitProgress& progress, Tally& tally) {
  const std::uint64_t cells = width_ * width_;
  const std::uint64_t first = chains.first + progress.chains;
  const std::uint64_t aligned = first - first % block_;
  if (progress.samples == 0) {
    progress.grams.assign((std::min(aligned + threads_ * block_, chains.end()) - first) * cells, 0);
  }
  const Range group{first, progress.grams.size() / cells};
  const auto& [horizon, points] = *points_at_.upper_bound(progress.samples);
  const std::uint64_t stride =
      kChunk *
      std::max<std::uint64_t>(kWorkPerCall / (block_ * kChunk * width_ * (width_ + kDrawCost)), 1);
  const Range samples{progress.samples, std::min(stride, horizon - progress.samples)};
  const bool arrives = samples.end() == horizon;

  std::vector<MleTally> fits((group.end() - aligned + block_ - 1) / block_);
  cpu::parallel_for(fits.size(), threads_, [&](std::size_t block, int thread) {
    const std::uint64_t begin = std::max(aligned + block * block_, first);
    const Range own{begin, std::min(aligned + (block + 1) * block_, group.end()) - begin};
    const auto grams =
        std::span(progress.grams).subspan((begin - first) * cells, own.count * cells);
    accumulate(own, samples, grams, std::span(buffers_).subspan(thread * block_ * kChunk * width_));
    if (arrives) fits[block] = fit(grams);
  });
  for (const std::size_t point : points) {
    for (const MleTally& block : fits) tally[point].mle.merge(block);
  }

  progress.samples = samples.end();
  if (progress.samples == most_samples()) progress = {progress.chains + group.count, 0, {}};
}

void LeastSquares::accumulate(Range chains, Range samples, std::span<double> grams,
                              std::span<double> buffer) {
  const auto width = static_cast<int>(width_);
  for (std::uint64_t first = samples.first; first < samples.end(); first += kChunk) {
    const Range chunk{first, std::min(kChunk, samples.end() - first)};
    model_->replay(seed_, chains, chunk, buffer.first(chains.count * chunk.count * width_));
    for (std::uint64_t chain = 0; chain < chains.count; ++chain) {
      cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, width, static_cast<int>(chunk.count), 1,
                  &buffer[chain * chunk.count * width_], width, 1, &grams[chain * width_ * width_],
                  width);
    }
  }
}

MleTally LeastSquares::fit(std::span<const double> grams) const {
  std::vector<double> risks;
  const std::uint64_t chains = grams.size() / (width_ * width_);
  for (std::uint64_t chain = 0; chain < chains; ++chain) {
    if (const auto risk = risk_of(&grams[chain * width_ * width_])) risks.push_back(*risk);
  }
  return {ScalarMoments::of(risks), chains - risks.size()};
}

/// The fit's error solves (sum xx') e = sum eta x. With x whitened, its risk is |e|^2 / 2, and the
/// system is as well conditioned as the sample is typical, whatever H is.
std::optional<double> LeastSquares::risk_of(const double* gram) const {
  const auto dim = static_cast<int>(whitening_.size());
  const auto sums = Matrix::Map(gram, dim + 1, dim + 1);
  Matrix factor = whitening_.asDiagonal() * sums.topLeftCorner(dim, dim) * whitening_.asDiagonal();
  const double tolerance = kSingularPivot * factor.diagonal().maxCoeff();

  std::vector<int> pivots(dim);
  std::vector<double> work(2 * pivots.size());
  int rank = 0;
  int status = 0;
  LAPACK_dpstrf("L", &dim, factor.data(), &dim, pivots.data(), &rank, &tolerance, work.data(),
                &status);
  if (rank < dim) return std::nullopt;

  Vector error(dim);
  for (int i = 0; i < dim; ++i) error[i] = sums(dim, pivots[i] - 1) * whitening_[pivots[i] - 1];
  const int columns = 1;
  LAPACK_dpotrs("L", &dim, &columns, factor.data(), &dim, error.data(), &dim, &status);
  return error.squaredNorm() / 2;
}

double LeastSquares::fitted(const FitProgress& progress) const {
  const std::uint64_t group = progress.grams.size() / (width_ * width_);
  return static_cast<double>(progress.chains) + static_cast<double>(group) *
                                                    static_cast<double>(progress.samples) /
                                                    static_cast<double>(most_samples());
}

double LeastSquares::cost() const {
  return static_cast<double>(most_samples()) * 3 * static_cast<double>(width_ + kDrawCost) /
         kDrawCost;
}

}  // namespace sgdsim

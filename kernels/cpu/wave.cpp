#include "kernels/cpu/wave.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/core/segments.hpp"
#include "kernels/cpu/reduce.hpp"
#include "kernels/cpu/threads.hpp"
#include "sgdsim/error.hpp"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace sgdsim::cpu {
namespace {

/// A noiseless chain decays into subnormal numbers, which some x86 cores take 100 cycles over.
class FlushSubnormals {
#ifdef __SSE2__
 public:
  FlushSubnormals() { _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(before_); }

 private:
  unsigned before_ = _mm_getcsr();
#endif
};

/// Chains are stored by group, so that each thread works on memory of its own.
template <class Real>
class CpuWave final : public Wave {
 public:
  CpuWave(const WaveSetup<Real>& setup, ChainSettings settings)
      : setup_(setup),
        settings_(std::move(settings)),
        layout_(setup.kernels.layout(setup.shape, setup.source)),
        group_size_(layout_.size * settings_.variants.size()) {}

  void start(Range chains) override {
    chains_ = chains;
    step_ = 0;
    observed_.clear();
    if (groups() > most_groups_) make_room();
    start_first_group();
    for_each(groups(), [&](std::size_t group, int /*thread*/) {
      if (group > 0) std::copy_n(errors(0), group_size_, errors(group));
      for (std::size_t sum = 0; sum < settings_.sums; ++sum) {
        std::fill_n(totals(sum, group), group_size_, 0.0);
      }
    });
  }

  void advance(std::uint64_t to_step, std::optional<std::size_t> sum) override {
    const std::uint32_t length = core::segment_length(dim(), settings_.batch);
    const std::uint64_t first_chain = chains_.first - first_lane();
    for_each(groups(), [&](std::size_t group, int thread) {
      [[maybe_unused]] const FlushSubnormals flush_subnormals;
      const std::uint64_t first = first_chain + group * layout_.chains;
      const Range chains{first, std::min(layout_.chains, chains_.end() - first)};
      for (std::uint64_t step = step_; step < to_step;) {
        const std::uint64_t end = core::segment_end(step, to_step, length);
        steppers_[thread]->advance(chains, {step, end - step}, errors(group),
                                   sum ? totals(*sum, group) : nullptr);
        step = end;
      }
    });
    step_ = to_step;
  }

  void clear(std::size_t sum) override { std::fill_n(totals(sum, 0), groups() * group_size_, 0.0); }

  void fold(std::span<const std::size_t> sums) override {
    for_each(groups(), [&](std::size_t group, int /*thread*/) {
      for (std::size_t k = sums.size(); k-- > 1;) {
        const double* const later = totals(sums[k], group);
        double* const earlier = totals(sums[k - 1], group);
#pragma omp simd
        for (std::size_t at = 0; at < group_size_; ++at) earlier[at] += later[at];
      }
    });
  }

  Moments reduce(const Estimate& estimate, Detail detail) override {
    return cpu::reduce([&](Range chains, std::span<double> out) { gather(estimate, chains, out); },
                       chains_.count, setup_.eigenvalues, detail, setup_.threads);
  }

  void read(const Estimate& estimate, std::span<double> out) override {
    gather(estimate, {0, chains_.count}, out);
  }

  void observe(std::size_t variant) override {
    const std::span<double> risks = observed(variant).first;
    const std::span<double> traces = observed(variant).second;
    for_each(chains_.count, [&](std::size_t chain, int /*thread*/) {
      const Real* const error = &errors_[offset(variant, chain)];
      double twice_risk = 0;
      double trace = 0;
      for (std::size_t i = 0; i < dim(); ++i) {
        const double entry = error[i * layout_.coordinate_stride];
        twice_risk += setup_.eigenvalues[i] * entry * entry;
        trace += entry * entry;
      }
      risks[chain] += twice_risk / 2;
      traces[chain] += trace;
    });
  }

  Observations observations(std::size_t variant) override {
    const auto [risks, traces] = observed(variant);
    return {ScalarMoments::of(risks), ScalarMoments::of(traces)};
  }

  std::vector<std::byte> save() override {
    std::vector<std::byte> state;
    for (const std::span<std::byte> part : state_parts()) {
      state.insert(state.end(), part.begin(), part.end());
    }
    return state;
  }

  void restore(std::uint64_t step, std::span<const std::byte> state) override {
    const std::vector<std::span<std::byte>> parts = state_parts();
    std::size_t size = 0;
    for (const auto& part : parts) size += part.size();
    if (state.size() != size) throw InvalidInput("the saved chains are not those of this wave");
    for (const auto& part : parts) {
      std::ranges::copy(state.first(part.size()), part.begin());
      state = state.subspan(part.size());
    }
    step_ = step;
  }

 private:
  [[nodiscard]] std::size_t dim() const { return setup_.source.dim; }
  [[nodiscard]] std::size_t first_lane() const { return chains_.first % layout_.chains; }
  [[nodiscard]] std::size_t groups() const {
    return (first_lane() + chains_.count + layout_.chains - 1) / layout_.chains;
  }
  [[nodiscard]] Real* errors(std::size_t group) const { return &errors_[group * group_size_]; }
  [[nodiscard]] double* totals(std::size_t sum, std::size_t group) const {
    return &totals_[(sum * most_groups_ + group) * group_size_];
  }

  /// Calls visit(index, thread) in small runs, since a thread that shares its core falls behind.
  void for_each(std::size_t count, const auto& visit) const {
    const auto threads = static_cast<int>(steppers_.size());
    const std::size_t run = count / (32 * steppers_.size()) + 1;
    parallel_for((count + run - 1) / run, threads, [&](std::size_t task, int thread) {
      const std::size_t end = std::min((task + 1) * run, count);
      for (std::size_t index = task * run; index < end; ++index) visit(index, thread);
    });
  }

  /// Where the first coordinate lies of a chain counted from the wave's first.
  [[nodiscard]] std::size_t offset(std::size_t variant, std::size_t chain) const {
    const std::size_t lane = first_lane() + chain;
    return lane / layout_.chains * group_size_ + variant * layout_.size +
           lane % layout_.chains * layout_.chain_stride;
  }

  /// Not before start(), since the number of groups depends on the lane where the chains begin.
  void make_room() {
    most_groups_ = groups();
    totals_ = {};  // There may be no room for two.
    errors_ = AlignedArray<Real>(most_groups_ * group_size_);
    totals_ = AlignedArray<double>(settings_.sums * errors_.size());
    while (steppers_.size() < std::min<std::size_t>(setup_.threads, most_groups_)) {
      steppers_.push_back(setup_.kernels.stepper(setup_.shape, setup_.source, settings_));
    }
  }

  void start_first_group() {
    std::fill_n(errors(0), group_size_, Real{0});
    for (std::size_t variant = 0; variant < settings_.variants.size(); ++variant) {
      if (settings_.variants[variant].at_optimum) continue;
      for (std::size_t i = 0; i < dim(); ++i) {
        Real* const entry = errors(0) + variant * layout_.size + i * layout_.coordinate_stride;
        for (std::size_t lane = 0; lane < layout_.chains; ++lane) {
          entry[lane * layout_.chain_stride] = static_cast<Real>(settings_.start[i]);
        }
      }
    }
  }

  void gather(const Estimate& estimate, Range chains, std::span<double> out) const {
    const std::size_t stride = layout_.coordinate_stride;
    const double share = 1 / static_cast<double>(estimate.iterates);
    for (std::size_t chain = 0; chain < chains.count; ++chain) {
      const std::size_t first = offset(estimate.variant, chains.first + chain);
      const std::span<double> error = out.subspan(chain * dim(), dim());
      if (estimate.sums.empty()) {
        for (std::size_t i = 0; i < error.size(); ++i) error[i] = errors_[first + i * stride];
        continue;
      }
      std::ranges::fill(error, 0.0);
      for (const std::size_t sum : estimate.sums) {
        const double* const total = totals(sum, 0) + first;
        for (std::size_t i = 0; i < error.size(); ++i) error[i] += share * total[i * stride];
      }
    }
  }

  /// Each chain's observed risk and trace; all variants' are made on first use.
  std::pair<std::span<double>, std::span<double>> observed(std::size_t variant) {
    observed_.resize(2 * chains_.count * settings_.variants.size());
    const auto both = std::span(observed_).subspan(2 * chains_.count * variant);
    return {both.first(chains_.count), both.subspan(chains_.count, chains_.count)};
  }

  std::vector<std::span<std::byte>> state_parts() {
    const std::size_t used = groups() * group_size_;
    std::vector<std::span<std::byte>> parts{std::as_writable_bytes(std::span(errors(0), used))};
    for (std::size_t sum = 0; sum < settings_.sums; ++sum) {
      parts.push_back(std::as_writable_bytes(std::span(totals(sum, 0), used)));
    }
    observed(0);
    parts.push_back(std::as_writable_bytes(std::span(observed_)));
    return parts;
  }

  WaveSetup<Real> setup_;
  ChainSettings settings_;
  PanelLayout layout_;
  std::size_t group_size_;  ///< Entries in a group's panels, one for each variant.
  std::size_t most_groups_ = 0;
  AlignedArray<Real> errors_;
  AlignedArray<double> totals_;
  std::vector<double> observed_;
  std::vector<std::unique_ptr<Stepper<Real>>> steppers_;
  Range chains_;
  std::uint64_t step_ = 0;
};

}  // namespace

template <class Real>
std::unique_ptr<Wave> make_wave(const WaveSetup<Real>& setup, const ChainSettings& settings) {
  return std::make_unique<CpuWave<Real>>(setup, settings);
}

template std::unique_ptr<Wave> make_wave(const WaveSetup<float>&, const ChainSettings&);
template std::unique_ptr<Wave> make_wave(const WaveSetup<double>&, const ChainSettings&);

}  // namespace sgdsim::cpu

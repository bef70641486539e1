#include "kernels/cuda/wave.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "kernels/core/segments.hpp"
#include "kernels/cuda/reduce.hpp"

namespace sgdsim::cuda {
namespace {

template <class Real>
std::vector<Rule<Real>> rules_of(const ChainSettings& settings) {
  std::vector<Rule<Real>> rules;
  for (const Variant& variant : settings.variants) {
    rules.push_back({static_cast<Real>(variant.step_size / settings.batch), variant.noisy});
  }
  return rules;
}

/// Its arrays are laid out for the chains that it holds now, not for its capacity, so that those in
/// use are contiguous.
template <class Real>
class GpuWave final : public Wave {
 public:
  GpuWave(const WaveParts<Real>& parts, const ChainSettings& settings, std::size_t capacity)
      : parts_(parts),
        settings_(settings),
        rules_(rules_of<Real>(settings)),
        start_(settings.start),
        errors_(variants() * capacity * parts.law.quads),
        changes_(parts.shape.streams() && settings.batch > 1 ? errors_.size() : 0),
        totals_(settings.sums * errors_.size()),
        observed_(2 * variants() * capacity),
        estimates_(capacity * dim()),
        scratch_(capacity * padded_dim()),
        reducer_(parts.blas, parts.eigenvalues, capacity) {
    changes_.set_zero();
  }

  void start(Range chains) override {
    chains_ = chains;
    step_ = 0;
    for (const DeviceSpan<std::byte> part : state()) part.set_zero();
    for (std::size_t v = 0; v < variants(); ++v) {
      if (settings_.variants[v].at_optimum) continue;
      copy_vectors<double>(start_, errors_of(v), {dim(), 0, padded_dim()});
    }
  }

  void advance(std::uint64_t to_step, std::optional<std::size_t> sum) override {
    const std::uint32_t segment = core::segment_length(dim(), settings_.batch);
    const std::uint64_t samples = samples_per_launch(parts_.work, parts_.shape, chains_.count);
    const std::uint64_t segments = std::max<std::uint64_t>(samples / settings_.batch / segment, 1);
    while (step_ < to_step) {
      const std::uint64_t end = std::min(to_step, (step_ / segment + segments) * segment);
      launch_steps(end, segment, sum ? totals_of(*sum) : DeviceSpan<Quad<double>>{});
      step_ = end;
    }
    finish_work();
  }

  void clear(std::size_t sum) override { totals_of(sum).set_zero(); }

  void fold(std::span<const std::size_t> sums) override {
    for (std::size_t k = sums.size(); k-- > 1;) {
      axpby(1, totals_of(sums[k]).template as<double>(), 1,
            totals_of(sums[k - 1]).template as<double>());
    }
  }

  Moments reduce(const Estimate& estimate, Detail detail) override {
    return reducer_.moments(gather(estimate), scratch_, detail);
  }

  void read(const Estimate& estimate, std::span<double> errors) override {
    gather(estimate).download(errors);
  }

  void observe(std::size_t variant) override {
    reducer_.observe(gather({.variant = variant}), scratch_, observed(2 * variant),
                     observed(2 * variant + 1));
  }

  Observations observations(std::size_t variant) override {
    return {scalar_moments(observed(2 * variant)), scalar_moments(observed(2 * variant + 1))};
  }

  std::vector<std::byte> save() override {
    std::vector<std::byte> saved(state_bytes());
    std::span<std::byte> rest = saved;
    for (const DeviceSpan<std::byte> part : state()) {
      part.download(rest);
      rest = rest.subspan(part.size());
    }
    return saved;
  }

  void restore(std::uint64_t step, std::span<const std::byte> saved) override {
    if (saved.size() != state_bytes()) {
      throw InvalidInput("the saved chains do not fit this run; start it again without them");
    }
    for (const DeviceSpan<std::byte> part : state()) {
      part.upload(saved);
      saved = saved.subspan(part.size());
    }
    step_ = step;
  }

 private:
  [[nodiscard]] std::size_t dim() const { return parts_.law.dim; }
  [[nodiscard]] std::size_t padded_dim() const { return parts_.law.quads * kQuad; }
  [[nodiscard]] std::size_t variants() const { return settings_.variants.size(); }
  /// Of one variant of every chain.
  [[nodiscard]] std::size_t quads() const { return chains_.count * parts_.law.quads; }

  [[nodiscard]] DeviceSpan<Real> errors_of(std::size_t variant) const {
    return errors_.subspan(variant * quads(), quads()).template as<Real>();
  }
  [[nodiscard]] DeviceSpan<Quad<double>> totals_of(std::size_t sum) const {
    return totals_.subspan(sum * variants() * quads(), variants() * quads());
  }
  /// Each variant has a column of risks, then one of traces.
  [[nodiscard]] Values observed(std::size_t column) const {
    return observed_.subspan(column * chains_.count, chains_.count);
  }

  [[nodiscard]] std::array<DeviceSpan<std::byte>, 3> state() const {
    return {errors_.first(variants() * quads()).template as<std::byte>(),
            totals_.first(settings_.sums * variants() * quads()).template as<std::byte>(),
            observed_.first(2 * variants() * chains_.count).template as<std::byte>()};
  }
  [[nodiscard]] std::size_t state_bytes() const {
    std::size_t bytes = 0;
    for (const DeviceSpan<std::byte> part : state()) bytes += part.size();
    return bytes;
  }

  [[nodiscard]] Kernel<Advance<Real>> kernel_until(std::uint64_t last_step) const {
    if (parts_.shape.streams()) return parts_.kernels.streamed;
    const Family family = parts_.work.family;
    const std::uint32_t blocks =
        family == Family::table ? 1 : core::blocks_per_sample(family, parts_.law.dim);
    const bool general = settings_.batch > 1 || !parts_.law.growth.empty() ||
                         last_step > std::numeric_limits<std::uint32_t>::max() / blocks;
    return parts_.kernels.in_registers[parts_.shape.slice_index(settings_.precision, general)];
  }

  void launch_steps(std::uint64_t last_step, std::uint32_t segment,
                    DeviceSpan<Quad<double>> totals) {
    const Shape& shape = parts_.shape;
    Law<Real> law = parts_.law;
    const bool could_stage = fits_shared_memory(law, parts_.work.device.shared_bytes);
    const std::uint32_t threads = block_threads(parts_.work, shape, chains_.count, could_stage);
    const std::uint32_t chains_per_block = threads / shape.lanes;
    // A copy pays only if the block then reads as many rows as it copied.
    law.staged = could_stage &&
                 (last_step - step_) * settings_.batch * chains_per_block >= law.picker.rows();
    const Advance<Real> job{
        .law = law,
        .batch = settings_.batch,
        .rules = rules_,
        .first_chain = chains_.first,
        .chains = static_cast<std::uint32_t>(chains_.count),
        .lanes = shape.lanes,
        .blocks = static_cast<std::uint32_t>(ceil_div(chains_.count, chains_per_block)),
        .first_step = step_,
        .last_step = last_step,
        .segment = segment,
        .errors = errors_,
        .totals = totals,
        .changes = changes_};
    launch(kernel_until(last_step),
           {job.blocks * ceil_div(variants(), shape.variants), threads, shared_bytes_for(law)},
           job);
  }

  /// Each chain's vector in f64, side by side.
  Values gather(const Estimate& estimate) {
    const Values vectors = estimates_.first(chains_.count * dim());
    const Repitch unpadded{dim(), padded_dim(), dim()};
    if (estimate.sums.empty()) {
      copy_vectors<Real>(errors_of(estimate.variant), vectors, unpadded);
      return vectors;
    }
    const Values total = scratch_.first(chains_.count * padded_dim());
    double keep = 0;
    for (const std::size_t sum : estimate.sums) {
      const auto terms = totals_of(sum).subspan(estimate.variant * quads(), quads());
      axpby(1, terms.template as<double>(), std::exchange(keep, 1), total);
    }
    copy_vectors<double>(total, vectors, unpadded, static_cast<double>(estimate.iterates));
    return vectors;
  }

  WaveParts<Real> parts_;
  ChainSettings settings_;
  DeviceBuffer<Rule<Real>> rules_;
  DeviceBuffer<double> start_;

  DeviceBuffer<Quad<Real>> errors_;
  DeviceBuffer<Quad<Real>> changes_;
  DeviceBuffer<Quad<double>> totals_;  ///< By sum, and then as the errors are.
  DeviceBuffer<double> observed_;

  DeviceBuffer<double> estimates_;
  DeviceBuffer<double> scratch_;
  Reducer reducer_;

  Range chains_;
  std::uint64_t step_ = 0;
};

}  // namespace

template <class Real>
std::unique_ptr<Wave> make_wave(const WaveParts<Real>& parts, const ChainSettings& settings,
                                std::uint64_t capacity) {
  return std::make_unique<GpuWave<Real>>(parts, settings, capacity);
}

template std::unique_ptr<Wave> make_wave(const WaveParts<float>&, const ChainSettings&,
                                         std::uint64_t);
template std::unique_ptr<Wave> make_wave(const WaveParts<double>&, const ChainSettings&,
                                         std::uint64_t);

std::uint64_t wave_bytes_per_chain(const Workload& work, const ChainSettings& settings) {
  // Beside the state: two vectors to reduce in, and a risk, a one and the room to sort them.
  const std::uint64_t wide = work.quads * sizeof(Quad<double>);
  const std::uint64_t working = work.precision == Precision::f32 ? wide / 2 : wide;
  const std::uint64_t state =
      working * (settings.batch > 1 ? 2 : 1) + settings.sums * wide + 2 * sizeof(double);
  return work.variants * state + 2 * wide + 4 * sizeof(double);
}

}  // namespace sgdsim::cuda

#include "kernels/cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <optional>

#include "kernels/core/segments.hpp"
#include "kernels/cpu/algebra.hpp"
#include "kernels/cpu/stepper.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/cpu/wave.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim::cpu {
namespace {

std::uint64_t physical_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::string processor_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "CPU";
}

std::size_t size_of(Precision precision) {
  return precision == Precision::f32 ? sizeof(float) : sizeof(double);
}

/// A distribution in one precision, converted on first use.
template <class Real>
class LazySource {
 public:
  const SampleSource<Real>& get(const Distribution& distribution, int threads) {
    const std::scoped_lock lock(mutex_);
    if (!source_) source_.emplace(distribution, threads);
    return *source_;
  }

 private:
  std::mutex mutex_;
  std::optional<SampleSource<Real>> source_;
};

class CpuModel final : public Model {
 public:
  CpuModel(const Distribution& distribution, const Kernels& kernels, int threads)
      : distribution_(distribution), kernels_(kernels), threads_(threads) {}

  std::vector<std::string> shapes(const ChainSettings& settings,
                                  std::uint64_t /*chains*/) override {
    const std::size_t row_bytes = distribution_.dim() * size_of(settings.precision);
    if (distribution_.family != Family::table || row_bytes <= kCacheLine / 2) return {"across"};
    return {"along", "across"};
  }

  std::uint64_t wave_capacity(const ChainSettings& settings) override {
    // Short runs are fastest in waves that stay in cache; wide ones need enough chains in a wave to
    // repay merging its d x d matrices.
    constexpr std::size_t kCachedBytes = std::size_t{2} << 20;
    constexpr std::size_t kMostBytes = std::size_t{32} << 20;
    constexpr std::size_t kAmpleChains = 512;
    const std::size_t chain_bytes = round_up(distribution_.dim(), 4) * settings.variants.size() *
                                    (size_of(settings.precision) + settings.sums * sizeof(double));
    const std::size_t chains =
        std::min(std::clamp(kAmpleChains, kCachedBytes / chain_bytes, kMostBytes / chain_bytes),
                 chains_between_pauses(settings));
    const std::size_t groups = std::max<std::size_t>(chains / kernels_.group_size, 1) * threads_;

    // A thread's scratch is about as large again as a group.
    const std::size_t group_bytes = 2 * chain_bytes * kernels_.group_size;
    const std::size_t affordable = physical_memory() / 2 / group_bytes;
    if (affordable < 2) {
      throw ResourceFailure(
          fmt::format("one group of chains needs {:.1f} GB, more than this machine can spare; use "
                      "fewer step sizes, horizons or features",
                      2e-9 * static_cast<double>(group_bytes)));
    }
    return std::min(groups, affordable - 1) * kernels_.group_size;
  }

  std::unique_ptr<Wave> wave(const ChainSettings& settings, std::uint64_t /*capacity*/) override {
    const Shape shape = settings.shape == "along" ? Shape::along : Shape::across;
    if (settings.precision == Precision::f32) {
      return make_wave<float>({kernels_.f32, f32(), distribution_.eigenvalues, shape, threads_},
                              settings);
    }
    return make_wave<double>({kernels_.f64, f64(), distribution_.eigenvalues, shape, threads_},
                             settings);
  }

  void replay(std::uint64_t seed, Range chains, Range samples, std::span<double> out) override {
    kernels_.replay(f64(), seed, chains, samples, out);
  }

  void draw_alone(Precision precision, std::uint64_t chains, std::uint64_t samples) override {
    if (precision == Precision::f32) return draw_groups(kernels_.f32, f32(), chains, samples);
    draw_groups(kernels_.f64, f64(), chains, samples);
  }

  void fourth_moment(const DeviceMatrix& m, DeviceMatrix& out) override {
    cpu::fourth_moment(distribution_, threads_, m, out);
  }

  void weighted_gram(std::span<const double> weights, DeviceMatrix& out) override {
    cpu::weighted_gram(distribution_, threads_, weights, out);
  }

 private:
  /// For one thread. A run can pause only when its whole wave has ended a segment. A short segment
  /// bounds that wait, until the batch is so large that it is one step: fewer chains must then.
  [[nodiscard]] std::size_t chains_between_pauses(const ChainSettings& settings) const {
    if (settings.batch <= core::kLongestSegment) return SIZE_MAX;
    constexpr std::size_t kCoordinatesBetweenPauses = std::size_t{1} << 27;  // About 0.1 s.
    return kCoordinatesBetweenPauses / settings.batch / round_up(distribution_.dim(), 4) /
           settings.variants.size();
  }

  const SampleSource<float>& f32() { return f32_.get(distribution_, threads_); }
  const SampleSource<double>& f64() { return f64_.get(distribution_, threads_); }

  template <class Real>
  void draw_groups(const PrecisionKernels<Real>& kernels, const SampleSource<Real>& source,
                   std::uint64_t chains, std::uint64_t samples) const {
    const std::size_t size = kernels_.group_size;
    parallel_for((chains + size - 1) / size, threads_, [&](std::size_t group, int /*thread*/) {
      kernels.draw_alone(source, group * size, samples);
    });
  }

  Distribution distribution_;
  const Kernels& kernels_;
  int threads_;
  LazySource<float> f32_;
  LazySource<double> f64_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Kernels& kernels, int threads)
      : kernels_(kernels), threads_(threads), algebra_(make_algebra(threads)) {}

  [[nodiscard]] DeviceInfo describe() const override {
    return {"cpu", processor_name(), kernels_.name, threads_, physical_memory()};
  }

  Algebra& algebra() override { return *algebra_; }

  std::unique_ptr<Model> load(const Distribution& distribution) override {
    return std::make_unique<CpuModel>(distribution, kernels_, threads_);
  }

 private:
  const Kernels& kernels_;
  int threads_;
  std::unique_ptr<Algebra> algebra_;
};

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels* kernels : supported_kernels()) names.emplace_back(kernels->name);
  return names;
}

std::unique_ptr<Backend> open(int threads, const std::string& instruction_set) {
  for (const Kernels* kernels : supported_kernels()) {
    if (instruction_set.empty() || instruction_set == kernels->name) {
      return std::make_unique<CpuBackend>(*kernels, threads);
    }
  }
  throw InvalidInput(fmt::format("this CPU has no instruction set '{}'; choose from {}",
                                 instruction_set, fmt::join(instruction_sets(), ", ")));
}

}  // namespace sgdsim::cpu

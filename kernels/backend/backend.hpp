#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/backend/algebra.hpp"
#include "kernels/backend/moments.hpp"
#include "kernels/core/draws.hpp"

// The whole interface between the host and a back end. It uses the standard library alone, so that
// kernels/cuda builds with only the toolkit. Everything is in H's eigenbasis, and a chain's state
// is its error e = w - w*. Calls return when their work is done. A Backend outlives its Models, and
// a Model its Waves.
namespace sgdsim {

using core::Family;

enum class Precision { f32, f64 };

/// The law of a sample (x, eta), where eta = y - w*.x. The spans outlive the Model.
struct Distribution {
  Family family = Family::gaussian;
  std::span<const double> eigenvalues{};  ///< Of H, all positive. Their number is d.

  // Synthetic: x_i = sqrt(lambda_i) z_i, and eta = sqrt(sigma^2 + sum a_i x_i^2) N(0, 1).
  double noise = 0;                        ///< sigma.
  std::span<const double> noise_growth{};  ///< a; empty for zeros.

  // Table.
  std::span<const double> features{};   ///< x, row by row.
  std::span<const double> residuals{};  ///< eta, for each row.

  [[nodiscard]] std::size_t dim() const { return eigenvalues.size(); }
  [[nodiscard]] std::size_t rows() const { return residuals.size(); }
};

/// One of the SGD processes that share a chain's samples.
struct Variant {
  double step_size = 0;
  bool noisy = true;        ///< False sets eta = 0.
  bool at_optimum = false;  ///< True starts from e = 0.
};

struct ChainSettings {
  std::uint64_t seed = 0;
  std::uint64_t batch = 1;
  Precision precision = Precision::f32;
  std::vector<double> start{};  ///< e_0.
  std::vector<Variant> variants{};
  std::size_t sums = 1;  ///< How many f64 running sums of iterates each variant keeps.
  std::string shape{};   ///< One of Model::shapes().
};

/// Consecutive chains, or samples.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  [[nodiscard]] std::uint64_t end() const { return first + count; }
};

/// One vector from each chain: the current iterate, or the mean of the iterates in some sums.
struct Estimate {
  std::size_t variant = 0;
  std::vector<std::size_t> sums{};  ///< Empty for the current iterate.
  std::uint64_t iterates = 1;       ///< How many those sums hold together.
};

/// Each chain's own totals over its observed iterates, reduced across the chains.
struct Observations {
  ScalarMoments risk;   ///< Of e'He / 2.
  ScalarMoments trace;  ///< Of |e|^2.
};

/// Memory for a bounded number of chains that advance together.
class Wave {
 public:
  virtual ~Wave() = default;

  /// Puts these chains at step 0, with empty sums and no observations. They fit the capacity.
  virtual void start(Range chains) = 0;

  /// Takes every chain from its current step k to `to_step`, adding e_k .. e_{to_step - 1} to `sum`
  /// if there is one. Pausing at multiples of core::segment_length() changes no bit. The caller
  /// keeps each call short.
  virtual void advance(std::uint64_t to_step, std::optional<std::size_t> sum) = 0;
  virtual void clear(std::size_t sum) = 0;
  /// Adds each of these sums to the one before it, from the last, so that each holds those after
  /// it.
  virtual void fold(std::span<const std::size_t> sums) = 0;

  virtual Moments reduce(const Estimate& estimate, Detail detail) = 0;
  /// Copies out each chain's vector, row by row.
  virtual void read(const Estimate& estimate, std::span<double> errors) = 0;

  /// Adds the current iterate of the variant to each chain's observations.
  virtual void observe(std::size_t variant) = 0;
  virtual Observations observations(std::size_t variant) = 0;

  /// The chains' state, for the same back end, architecture, settings and capacity.
  virtual std::vector<std::byte> save() = 0;
  /// Follows start() with the same chains. Throws InvalidInput if the size is not save()'s.
  virtual void restore(std::uint64_t step, std::span<const std::byte> state) = 0;
};

/// A distribution, loaded on a back end.
class Model {
 public:
  virtual ~Model() = default;

  /// The kernel shapes that can run these settings, the best for this many chains first.
  virtual std::vector<std::string> shapes(const ChainSettings& settings, std::uint64_t chains) = 0;
  /// The most chains that a wave should hold: enough to fill the device, in bounded memory, and
  /// few enough that one segment takes a fraction of a second. Throws ResourceFailure if none fit.
  virtual std::uint64_t wave_capacity(const ChainSettings& settings) = 0;
  virtual std::unique_ptr<Wave> wave(const ChainSettings& settings, std::uint64_t capacity) = 0;

  /// The samples that f64 chains see: for each chain, for each sample, x and then eta. The CPU's
  /// runs on the calling thread alone, and several threads may call it at once.
  virtual void replay(std::uint64_t seed, Range chains, Range samples, std::span<double> out) = 0;
  /// A ceiling for benchmarks: makes the variates, or reads the rows, of this many chains and
  /// samples, and takes no steps.
  virtual void draw_alone(Precision precision, std::uint64_t chains, std::uint64_t samples) = 0;

  /// Tables only: out <- S[M] = E[(x'Mx) xx'], for a symmetric M.
  virtual void fourth_moment(const DeviceMatrix& m, DeviceMatrix& out) = 0;
  /// Tables only: out <- E[weight xx'], with a weight of either sign for each row.
  virtual void weighted_gram(std::span<const double> weights, DeviceMatrix& out) = 0;
};

struct DeviceInfo {
  std::string backend;       ///< "cpu" or "cuda".
  std::string name;          ///< The processor's.
  std::string architecture;  ///< Such as "AVX-512" or "sm_90".
  int threads = 1;           ///< CPU threads, or a GPU's multiprocessors.
  std::uint64_t memory_bytes = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual DeviceInfo describe() const = 0;
  virtual Algebra& algebra() = 0;
  virtual std::unique_ptr<Model> load(const Distribution& distribution) = 0;
};

/// What the CUDA module exports, from `extern "C" const GpuModule* sgdsim_gpu_module_v2()`. The
/// number in that name rises with any change to these headers' types.
struct GpuModule {
  /// Throws ResourceFailure with the reason if there is no usable device.
  std::vector<DeviceInfo> (*devices)();
  std::unique_ptr<Backend> (*open)(int device);
};

inline constexpr const char* kGpuModuleSymbol = "sgdsim_gpu_module_v2";

}  // namespace sgdsim

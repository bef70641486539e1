#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/backend/backend.hpp"
#include "kernels/cpu/sample_source.hpp"

// What the vector code offers, in terms that are the same for every instruction set.
namespace sgdsim::cpu {

/// What the lanes of a vector hold.
enum class Shape {
  across,  ///< One coordinate of several chains.
  along,   ///< Several coordinates of one chain; for tables only.
};

/// A group is the chains that draw together, one in each lane of the generator. Its first chain is
/// a multiple of its size. A panel holds one vector for each chain of a group.
struct PanelLayout {
  std::size_t chains;
  std::size_t size;  ///< Entries, padding included.
  std::size_t chain_stride;
  std::size_t coordinate_stride;
};

/// Advances groups on one thread, in scratch memory of its own.
template <class Real>
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Takes these steps, which lie in one segment. `chains` begin a group, and what its other lanes
  /// then hold means nothing. `errors` has a panel for each variant, and so has `totals` unless it
  /// is null.
  virtual void advance(Range chains, Range steps, Real* errors, double* totals) = 0;
};

template <class Real>
struct PrecisionKernels {
  PanelLayout (*layout)(Shape, const SampleSource<Real>&);
  /// The source and the settings outlive the stepper.
  std::unique_ptr<Stepper<Real>> (*stepper)(Shape, const SampleSource<Real>&, const ChainSettings&);
  /// One group's part of Model::draw_alone.
  void (*draw_alone)(const SampleSource<Real>&, std::uint64_t first_chain, std::uint64_t samples);
};

/// The kernels of one instruction set.
struct Kernels {
  const char* name;
  std::size_t group_size;
  PrecisionKernels<float> f32;
  PrecisionKernels<double> f64;

  /// Model::replay.
  void (*replay)(const SampleSource<double>&, std::uint64_t seed, Range chains, Range samples,
                 std::span<double> out);
  /// The Philox words of one group: for each block, for each of its words, for each chain.
  void (*words)(std::uint64_t seed, core::Stream, std::uint64_t first_chain, Range blocks,
                std::uint32_t* out);
  /// The normals of one such block, in the same layout.
  void (*normals)(const std::uint32_t* block, float* out);
  /// The rows that one group picks: for each sample, for each chain.
  void (*picks)(std::uint64_t seed, std::uint32_t rows, std::uint64_t first_chain, Range samples,
                std::uint32_t* out);
};

/// Those that both this build and this processor have, the best first.
std::vector<const Kernels*> supported_kernels();

}  // namespace sgdsim::cpu

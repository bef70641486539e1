#pragma once

#include <memory>
#include <span>

#include "kernels/backend/backend.hpp"
#include "kernels/cpu/stepper.hpp"

namespace sgdsim::cpu {

/// What a wave runs on. All of it outlives the wave.
template <class Real>
struct WaveSetup {
  const PrecisionKernels<Real>& kernels;
  const SampleSource<Real>& source;
  std::span<const double> eigenvalues;
  Shape shape;
  int threads;
};

template <class Real>
std::unique_ptr<Wave> make_wave(const WaveSetup<Real>& setup, const ChainSettings& settings);

}  // namespace sgdsim::cpu

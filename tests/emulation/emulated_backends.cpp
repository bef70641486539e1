#include "tests/kernels/backends.hpp"

extern "C" const sgdsim::GpuModule* sgdsim_gpu_module_v2();

namespace sgdsim::test {

std::vector<BackendUnderTest> backends_under_test() {
  return {{"emulated", [] { return sgdsim_gpu_module_v2()->open(0); }, true}};
}

}  // namespace sgdsim::test

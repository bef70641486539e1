#include <cuda_runtime.h>

#include <string>

#include "kernels/backend/backend.hpp"
#include "kernels/cuda/algebra.hpp"
#include "kernels/cuda/model.hpp"

namespace sgdsim::cuda {
namespace {

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  SGDSIM_CHECK(cudaGetDeviceProperties(&properties, device));
  return properties;
}

DeviceInfo info_of(const cudaDeviceProp& gpu) {
  return {"cuda", gpu.name, "sm_" + std::to_string(10 * gpu.major + gpu.minor),
          gpu.multiProcessorCount, gpu.totalGlobalMem};
}

/// CUDA keeps the current device for each thread, so this is used on the thread that opened it.
class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const cudaDeviceProp& gpu)
      : info_(info_of(gpu)),
        limits_{static_cast<std::uint32_t>(gpu.multiProcessorCount), gpu.sharedMemPerBlockOptin},
        algebra_(make_algebra(blas_)) {}

  [[nodiscard]] DeviceInfo describe() const override { return info_; }
  Algebra& algebra() override { return *algebra_; }
  std::unique_ptr<Model> load(const Distribution& distribution) override {
    return make_model(blas_, limits_, distribution);
  }

 private:
  DeviceInfo info_;
  DeviceLimits limits_;
  Blas blas_;
  std::unique_ptr<Algebra> algebra_;
};

/// These reasons are short: the host puts them in its own sentences.
void require(cudaError_t status, const std::string& subject) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorNoDevice) throw ResourceFailure("no CUDA device found");
  if (status == cudaErrorInsufficientDriver) {
    throw ResourceFailure("no driver for CUDA " + std::to_string(CUDART_VERSION / 1000) + " found");
  }
  throw ResourceFailure(subject + " is not usable (" + cudaGetErrorString(status) + ")");
}

std::vector<DeviceInfo> devices() {
  int count = 0;
  require(cudaGetDeviceCount(&count), "CUDA");
  if (count == 0) require(cudaErrorNoDevice, "CUDA");
  std::vector<DeviceInfo> found(count);
  for (int device = 0; device < count; ++device) found[device] = info_of(properties_of(device));
  return found;
}

std::unique_ptr<Backend> open(int device) {
  const std::string subject = "GPU " + std::to_string(device);
  require(cudaSetDevice(device), subject);
  // A card that this build has no code for is found out here, while `auto` can still take the CPU.
  cudaFuncAttributes attributes{};
  const auto* const any_kernel = reinterpret_cast<const void*>(table_kernels().replay);
  require(cudaFuncGetAttributes(&attributes, any_kernel), subject);
  return std::make_unique<GpuBackend>(properties_of(device));
}

}  // namespace
}  // namespace sgdsim::cuda

extern "C" [[gnu::visibility("default")]] const sgdsim::GpuModule* sgdsim_gpu_module_v2() {
  static constexpr sgdsim::GpuModule kModule{sgdsim::cuda::devices, sgdsim::cuda::open};
  return &kModule;
}

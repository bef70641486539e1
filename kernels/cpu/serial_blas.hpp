#pragma once

#include <cblas.h>

namespace sgdsim::cpu {

/// Keeps BLAS and LAPACK on the thread that calls them, for this object's lifetime. OpenBLAS's bits
/// vary with its own threads, so we share out fixed blocks of work with parallel_for() instead.
class SerialBlas {
 public:
  SerialBlas() : threads_before_(openblas_get_num_threads()) { openblas_set_num_threads(1); }
  ~SerialBlas() { openblas_set_num_threads(threads_before_); }
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  int threads_before_;
};

}  // namespace sgdsim::cpu

# Apart from the rest, so that the readers and their fuzzers need not build the vector kernels.
sgdsim_room(threads SOURCES threads.cpp USES OpenMP::OpenMP_CXX TBB::tbb)

sgdsim_room(cpu
  SOURCES algebra.cpp aligned_array.cpp blas_kernels.cpp cpu_backend.cpp reduce.cpp
          sample_source.cpp vector_kernels.cpp wave.cpp
  USES sgdsim_backend sgdsim_linear_algebra sgdsim_threads fmt::fmt)

# Highway's headers are enough. Its targets are AVX-512, AVX2, SSE4, NEON and plain scalar code.
target_include_directories(sgdsim_cpu
  SYSTEM PRIVATE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
set(unused_targets "HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
set_source_files_properties(vector_kernels.cpp PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(${unused_targets});HWY_DISABLE_PCLMUL_AES;HWY_BROKEN_EMU128=1")
# Every fused multiply-add is written out, so that bits do not depend on what the compiler inlines.
target_compile_options(sgdsim_cpu PRIVATE -ffp-contract=off)

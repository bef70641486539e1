cmake_minimum_required(VERSION 3.25)
project(sgdsim VERSION 0.1.1 LANGUAGES CXX
  DESCRIPTION "Monte Carlo simulator of SGD on least squares, checked against exact theory")

option(SGDSIM_CUDA "Build the CUDA module, where nvcc exists" ON)
option(SGDSIM_MPI "Build the MPI module, where MPI exists" ON)
option(SGDSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SGDSIM_FUZZERS "Build the libFuzzer targets, as tools/fuzz does" OFF)
option(SGDSIM_BENCHMARKS "Build the benchmarks of the parts" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

# Each room uses only those listed before it.
set(rooms
  kernels/backend kernels/cpu kernels/cuda
  host/support host/options host/io host/problem host/theory host/check host/simulate
  host/output host/commands host/cli)
foreach(room IN LISTS rooms)
  add_subdirectory(${room})
endforeach()
include(cmake/library.cmake)

if(SGDSIM_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(SGDSIM_BENCHMARKS)
  add_subdirectory(bench)
endif()
add_subdirectory(python)

if(SGDSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

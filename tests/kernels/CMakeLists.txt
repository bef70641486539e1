# The suite that every back end runs. A program adds its own backends_under_test().
add_library(sgdsim_backend_suite OBJECT
  chains_test.cpp experiment.cpp reduction_test.cpp reference.cpp)
target_link_libraries(sgdsim_backend_suite PUBLIC sgdsim_backend GTest::gtest)
target_compile_options(sgdsim_backend_suite PRIVATE -O1)

add_library(sgdsim_cpu_under_test OBJECT cpu_backends.cpp)
target_link_libraries(sgdsim_cpu_under_test PUBLIC sgdsim_cpu GTest::gtest)

sgdsim_test(kernels SLOW SOURCES cpu_test.cpp threads_test.cpp
  USES sgdsim_backend_suite sgdsim_cpu_under_test)

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  target_sources(kernels_tests PRIVATE curand_test.cpp)
  target_include_directories(kernels_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

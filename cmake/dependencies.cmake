find_package(Boost 1.74 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB 2021.6 REQUIRED)

# We call BLAS from our own threads. Debian's serial build gives wrong results when so called,
# and its pthread build starts a thread pool in every process, so ask for the OpenMP one.
find_library(SGDSIM_OPENBLAS openblas PATH_SUFFIXES openblas-openmp REQUIRED)
find_path(SGDSIM_CBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)
find_path(SGDSIM_LAPACK_INCLUDE lapack.h PATH_SUFFIXES openblas REQUIRED)

add_library(sgdsim_linear_algebra INTERFACE)
target_include_directories(sgdsim_linear_algebra
  SYSTEM INTERFACE ${SGDSIM_CBLAS_INCLUDE} ${SGDSIM_LAPACK_INCLUDE})
target_compile_definitions(sgdsim_linear_algebra INTERFACE EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE)
target_link_libraries(sgdsim_linear_algebra
  INTERFACE Eigen3::Eigen ${SGDSIM_OPENBLAS} OpenMP::OpenMP_CXX)

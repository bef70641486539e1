# Every back end runs this suite. A program adds its own backends_under_test().
add_library(sgdsim_solver_suite OBJECT solver_test.cpp)
target_link_libraries(sgdsim_solver_suite PUBLIC sgdsim_theory GTest::gtest)
target_compile_definitions(sgdsim_solver_suite PRIVATE SGDSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(sgdsim_solver_suite PRIVATE -O1)

sgdsim_test(solver USES sgdsim_solver_suite sgdsim_cpu_under_test)
sgdsim_test(theory
  SOURCES naive.cpp properties_test.cpp reuse_test.cpp sketch_test.cpp
  USES sgdsim_library sgdsim_linear_algebra)

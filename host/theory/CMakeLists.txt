sgdsim_room(theory
  SOURCES contour.cpp design_law.cpp dynamics.cpp eigenvalues.cpp fourth_moments.cpp law.cpp
          mean_skeleton.cpp memo.cpp off_diagonal.cpp planner.cpp resolvent.cpp solver.cpp
          span.cpp spectrum_grid.cpp statements.cpp table_law.cpp table_sketch.cpp theory.cpp
  USES sgdsim_problem sgdsim_backend sgdsim_support sgdsim_linear_algebra Boost::headers)
# The contour's nodes are far from overflow, so complex products need no library call.
target_compile_options(sgdsim_theory PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)

find_package(benchmark REQUIRED)

add_executable(parts parts/chains.cpp parts/exchange.cpp parts/readers.cpp parts/solver.cpp)
target_link_libraries(parts PRIVATE sgdsim_library sgdsim_commands benchmark::benchmark_main)

# tools/gpu-check runs this.
add_executable(time_stationary time_stationary.cpp)
target_link_libraries(time_stationary PRIVATE sgdsim_library sgdsim_commands)

add_executable(time_command time_command.cpp)
target_link_libraries(time_command PRIVATE sgdsim_library sgdsim_settings)

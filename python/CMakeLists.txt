# pip builds the package through scikit-build-core. A checkout builds it once tools/python-env has
# made .venv, and leaves it importable from build/python.
if(NOT SKBUILD)
  file(GLOB ready CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.venv/requirements.txt)
  if(NOT ready)
    message(STATUS "No Python package: tools/python-env has not been run")
    return()
  endif()
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/sgdsim)
nanobind_add_module(sgdsim_python NB_SUPPRESS_WARNINGS bindings.cpp)
target_link_libraries(sgdsim_python
  PRIVATE sgdsim_library sgdsim_settings nlohmann_json::nlohmann_json)
set_target_properties(sgdsim_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sgdsim/*.py sgdsim/plots)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source}
    SYMBOLIC)
endforeach()

# The package is the install prefix, and holds the runtime component too.
install(TARGETS sgdsim_python LIBRARY DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)

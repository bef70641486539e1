sgdsim_room(output
  SOURCES folder.cpp json.cpp json_reader.cpp layout.cpp matrices.cpp points_report.cpp report.cpp
          version.cpp
  USES sgdsim_io sgdsim_options)
target_link_libraries(sgdsim_output PRIVATE nlohmann_json::nlohmann_json)

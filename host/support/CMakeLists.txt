sgdsim_room(support SOURCES limits.cpp module.cpp monitor.cpp shutdown.cpp tasks.cpp text.cpp
  USES sgdsim_threads fmt::fmt ${CMAKE_DL_LIBS})

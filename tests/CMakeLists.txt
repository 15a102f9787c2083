find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(core)
if(GPUSCALE_FFMPEG)
  add_subdirectory(hosts)
endif()

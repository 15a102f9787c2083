find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(jpeg)
if(GPUSCALE_FFMPEG)
  add_subdirectory(hosts)
endif()

# It has the real library's name, so it stays away from lib/. Under share/ it goes into a bundle.
add_library(gpuscale_stand_in_nvenc SHARED calls.cpp session.cpp unlocked_encoder.c)
target_include_directories(gpuscale_stand_in_nvenc SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/ffmpeg/ffmpeg)
target_include_directories(gpuscale_stand_in_nvenc PRIVATE ${PROJECT_SOURCE_DIR}/tests)
find_package(nlohmann_json REQUIRED)
target_link_libraries(gpuscale_stand_in_nvenc PRIVATE
  FFmpeg::avcodec FFmpeg::avutil nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_options(gpuscale_stand_in_nvenc PRIVATE -O0)
set_target_properties(gpuscale_stand_in_nvenc PROPERTIES
  PREFIX lib
  OUTPUT_NAME nvidia-encode
  SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/gpuscale/nvenc)

find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(webpmux REQUIRED IMPORTED_TARGET libwebpmux libwebp)

add_executable(gpuscale_cli
  arguments.cpp
  av.cpp
  av_decoder.cpp
  container.cpp
  converter.cpp
  devices.cpp
  encoder.cpp
  encoder_format.cpp
  frame_store.cpp
  icc_profile.cpp
  input.cpp
  interrupt.cpp
  job.cpp
  jpeg_decoder.cpp
  jpeg_orientation.cpp
  layouts.cpp
  main.cpp
  nvdec.cpp
  output.cpp
  output_options.cpp
  pending_file.cpp
  rare_jpeg.cpp
  scaler.cpp
  stored_turns.cpp
  upright.cpp)
set_target_properties(gpuscale_cli PROPERTIES OUTPUT_NAME gpuscale)
target_link_libraries(gpuscale_cli PRIVATE
  gpuscale_av FFmpeg::avformat FFmpeg::avcodec FFmpeg::swscale CLI11::CLI11
  PkgConfig::webpmux ${CMAKE_DL_LIBS})

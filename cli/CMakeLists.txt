find_package(CLI11 REQUIRED)

add_executable(gpuscale_cli
  arguments.cpp
  av.cpp
  container.cpp
  converter.cpp
  decoder.cpp
  devices.cpp
  encoder.cpp
  encoder_format.cpp
  input.cpp
  interrupt.cpp
  job.cpp
  jpeg_orientation.cpp
  layouts.cpp
  main.cpp
  nvdec.cpp
  output.cpp
  output_options.cpp
  pending_file.cpp
  scaler.cpp
  stored_turns.cpp)
set_target_properties(gpuscale_cli PROPERTIES OUTPUT_NAME gpuscale)
target_link_libraries(gpuscale_cli PRIVATE
  gpuscale_av FFmpeg::avformat FFmpeg::avcodec FFmpeg::swscale CLI11::CLI11)

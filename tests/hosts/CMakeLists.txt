# The tests find these beside themselves, so a built tree can be tested where there is no source.
file(GLOB_RECURSE golden_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/golden/*)
add_custom_command(
  OUTPUT golden.stamp
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/tests/golden
          ${PROJECT_BINARY_DIR}/share/gpuscale/golden
  COMMAND ${CMAKE_COMMAND} -E touch golden.stamp
  DEPENDS ${golden_files}
  COMMENT "Copying the golden frames"
  VERBATIM)
add_custom_target(gpuscale_golden DEPENDS golden.stamp)

find_package(nlohmann_json REQUIRED)

# The tests of the plugins use these too.
add_library(gpuscale_host_harness STATIC harness/host_test.cpp harness/jpeg.cpp harness/process.cpp)
target_link_libraries(gpuscale_host_harness PUBLIC
  gpuscale_jpeg_harness gpuscale_test_support GTest::gmock)
gpuscale_compile_quickly(gpuscale_host_harness)

add_executable(gpuscale_host_tests
  ${PROJECT_SOURCE_DIR}/cli/read/declarations.cpp
  ${PROJECT_SOURCE_DIR}/cli/tracks/cover.cpp
  harness/cli_test.cpp
  harness/clips.cpp
  harness/dolby_vision.cpp
  harness/film_test.cpp
  harness/jpeg_test.cpp
  harness/mpeg2.cpp
  harness/route.cpp
  harness/still_test.cpp
  harness/subtitles.cpp
  cli_broadcast_test.cpp
  cli_burn_test.cpp
  cli_choice_test.cpp
  cli_clock_test.cpp
  cli_colour_test.cpp
  cli_damage_test.cpp
  cli_display_test.cpp
  cli_failure_test.cpp
  cli_fields_test.cpp
  cli_file_test.cpp
  cli_folder_test.cpp
  cli_framing_test.cpp
  cli_gathering_test.cpp
  cli_jpeg_test.cpp
  cli_limits_test.cpp
  cli_metadata_test.cpp
  cli_mjpeg_test.cpp
  cli_nvenc_test.cpp
  cli_output_test.cpp
  cli_package_test.cpp
  cli_parsers_test.cpp
  cli_report_test.cpp
  cli_sound_test.cpp
  cli_sparse_test.cpp
  cli_split_test.cpp
  cli_stream_test.cpp
  cli_time_test.cpp
  cli_tracks_test.cpp
  corpus_test.cpp
  dynamic_hdr_test.cpp
  filter_colour_test.cpp
  filter_hdr_test.cpp
  filter_option_test.cpp
  filter_stream_test.cpp
  golden_test.cpp
  jellyfin_test.cpp
  lut_test.cpp
  mjpeg_api_test.cpp
  mjpeg_decoder_test.cpp
  mjpeg_encoder_test.cpp
  still_colour_test.cpp
  still_damage_test.cpp
  still_library_test.cpp
  still_metadata_test.cpp
  still_reading_test.cpp
  still_writing_test.cpp
  zscale_test.cpp)
target_link_libraries(gpuscale_host_tests PRIVATE
  gpuscale_host_harness FFmpeg::avcodec FFmpeg::avutil GTest::gmock_main
  nlohmann_json::nlohmann_json)
target_include_directories(gpuscale_host_tests PRIVATE ${PROJECT_SOURCE_DIR}/cli)
gpuscale_compile_quickly(gpuscale_host_tests)
add_dependencies(gpuscale_host_tests ffmpeg gpuscale_cli gpuscale_golden gpuscale_stand_in_nvenc)
gtest_discover_tests(gpuscale_host_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

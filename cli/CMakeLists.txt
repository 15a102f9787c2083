find_package(CLI11 REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(webpmux REQUIRED IMPORTED_TARGET libwebpmux libwebp)

add_executable(gpuscale_cli
  base/av.cpp
  base/filter_graph.cpp
  base/interrupt.cpp
  base/layouts.cpp
  base/metadata.cpp
  base/packet_spool.cpp
  batch/batch.cpp
  batch/input_list.cpp
  batch/work_list.cpp
  command/about.cpp
  command/arguments.cpp
  command/option_table.cpp
  command/values.cpp
  device/device_list.cpp
  device/frame_pool.cpp
  device/thread_resources.cpp
  fields/deinterlacer.cpp
  fields/detelecine.cpp
  fields/field_policy.cpp
  job/dispatcher.cpp
  job/explanation.cpp
  job/film_job.cpp
  job/job.cpp
  job/picture_job.cpp
  read/av_decoder.cpp
  read/declarations.cpp
  read/demuxer.cpp
  read/fallback_jpeg_decoder.cpp
  read/input.cpp
  read/jpeg_decoder.cpp
  read/lead_in.cpp
  read/nal_units.cpp
  read/pixel_limit.cpp
  read/side_reader.cpp
  read/sound_timer.cpp
  read/source_file.cpp
  read/stamp_repair.cpp
  read/stream_map.cpp
  read/tag_completer.cpp
  read/timeline.cpp
  read/truncation_detector.cpp
  read/unpacker.cpp
  read/video_reader.cpp
  report/console.cpp
  report/json_report.cpp
  report/progress.cpp
  scale/alpha_mixer.cpp
  scale/nvenc.cpp
  scale/orientation.cpp
  scale/output_options.cpp
  scale/output_spec.cpp
  scale/scaler.cpp
  split/decode_worker.cpp
  split/packet_buffer.cpp
  split/split_point_finder.cpp
  timing/cadence.cpp
  timing/captions.cpp
  timing/frame_selector.cpp
  timing/order_keeper.cpp
  timing/rate_converter.cpp
  timing/timecode.cpp
  tracks/adts_keeper.cpp
  tracks/audio_converter.cpp
  tracks/cover.cpp
  tracks/subtitle_converter.cpp
  tracks/track_converter.cpp
  tracks/track_mapper.cpp
  write/container.cpp
  write/dynamic_hdr_writer.cpp
  write/encoder.cpp
  write/encoder_format.cpp
  write/encoder_options.cpp
  write/film_writer.cpp
  write/icc_profile.cpp
  write/jpeg_encoder.cpp
  write/muxer.cpp
  write/name_pattern.cpp
  write/output_rules.cpp
  write/pending_file.cpp
  write/rung.cpp
  main.cpp)
set_target_properties(gpuscale_cli PROPERTIES OUTPUT_NAME gpuscale)
target_include_directories(gpuscale_cli PRIVATE .)
target_link_libraries(gpuscale_cli PRIVATE
  gpuscale_av FFmpeg::avformat FFmpeg::avcodec FFmpeg::avfilter FFmpeg::swscale CLI11::CLI11
  JPEG::JPEG nlohmann_json::nlohmann_json PkgConfig::webpmux Threads::Threads ${CMAKE_DL_LIBS})

# The program writes these from its own table of options.
set(man ${PROJECT_BINARY_DIR}/share/man/man1)
set(completions ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
file(MAKE_DIRECTORY ${man} ${completions})
add_custom_command(
  TARGET gpuscale_cli POST_BUILD
  COMMAND gpuscale_cli --man > ${man}/gpuscale.1
  COMMAND gpuscale_cli --completion > ${completions}/gpuscale
  BYPRODUCTS ${man}/gpuscale.1 ${completions}/gpuscale
  VERBATIM)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(gpuscale_cli PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin}/gpuscale/lib)
install(TARGETS gpuscale_cli COMPONENT programs)
install(DIRECTORY ${man} TYPE MAN COMPONENT programs)
install(DIRECTORY ${completions} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion
        COMPONENT programs)

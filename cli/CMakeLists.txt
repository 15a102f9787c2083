find_package(CLI11 REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(stills REQUIRED IMPORTED_TARGET
  exiv2 lcms2 libavif libheif libjxl libjxl_threads libtiff-4>=4.5 libwebp libwebpdemux libwebpmux spng)

find_file(GPUSCALE_CMYK_PROFILE cmyk.icm PATHS /usr/share/color/icc/krita /usr/share/color/argyll/ref
          REQUIRED DOC "The ICC profile for a CMYK picture that has none")
find_file(GPUSCALE_LANGUAGES iso_639-2.json PATHS /usr/share/iso-codes/json
          REQUIRED DOC "The list of languages from iso-codes")
pkg_check_modules(libass REQUIRED IMPORTED_TARGET libass)

# Makes SYMBOL.c, which has the file's bytes as SYMBOL and their count as SYMBOL_bytes.
function(embed_file symbol file)
  configure_file(base/embedded_file.c.in ${symbol}.c @ONLY)
endfunction()
embed_file(gpuscale_cmyk_profile ${GPUSCALE_CMYK_PROFILE})
embed_file(gpuscale_languages ${GPUSCALE_LANGUAGES})

add_executable(gpuscale_cli
  base/av.cpp
  base/filter_graph.cpp
  base/interrupt.cpp
  base/language.cpp
  base/layouts.cpp
  base/metadata.cpp
  base/packet_spool.cpp
  base/private_text.cpp
  batch/batch.cpp
  batch/input_list.cpp
  batch/picture_budget.cpp
  batch/work_list.cpp
  command/about.cpp
  command/arguments.cpp
  command/option_table.cpp
  command/values.cpp
  device/device_list.cpp
  device/frame_pool.cpp
  device/slab_allocator.cpp
  device/thread_resources.cpp
  fields/deinterlacer.cpp
  fields/detelecine.cpp
  fields/field_policy.cpp
  job/dispatcher.cpp
  job/explanation.cpp
  job/film_job.cpp
  job/job.cpp
  job/picture_job.cpp
  package/dash_manifest.cpp
  package/hls_playlists.cpp
  package/package.cpp
  package/pending_folder.cpp
  package/rendition.cpp
  package/rendition_writer.cpp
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
  read/still_stream.cpp
  read/stream_map.cpp
  read/tag_completer.cpp
  read/timeline.cpp
  read/track_names.cpp
  read/truncation_detector.cpp
  read/unpacker.cpp
  read/video_reader.cpp
  report/console.cpp
  report/json_report.cpp
  report/progress.cpp
  scale/nvenc.cpp
  scale/orientation.cpp
  scale/output_options.cpp
  scale/output_spec.cpp
  scale/picture_colours.cpp
  scale/scaler.cpp
  scale/unpremultiply.cpp
  split/decode_worker.cpp
  split/gop_skipper.cpp
  split/packet_buffer.cpp
  split/split_point_finder.cpp
  still/avif_reader.cpp
  still/avif_writer.cpp
  still/cmyk_jpeg_reader.cpp
  still/description.cpp
  still/heif_reader.cpp
  still/icon_reader.cpp
  still/jpeg_metadata.cpp
  still/jpeg_writer.cpp
  still/jxl_reader.cpp
  still/metadata_policy.cpp
  still/picture_metadata.cpp
  still/planes.cpp
  still/png_chunks.cpp
  still/png_reader.cpp
  still/png_writer.cpp
  still/still_file.cpp
  still/still_reader.cpp
  still/still_writer.cpp
  still/tiff_file.cpp
  still/tiff_page.cpp
  still/tiff_reader.cpp
  still/tiff_samples.cpp
  still/tiff_writer.cpp
  still/webp_reader.cpp
  still/webp_writer.cpp
  subtitles/burner.cpp
  subtitles/cue_source.cpp
  subtitles/line_end_mender.cpp
  subtitles/picture_renderer.cpp
  subtitles/text_renderer.cpp
  timing/cadence.cpp
  timing/captions.cpp
  timing/frame_selector.cpp
  timing/order_keeper.cpp
  timing/rate_converter.cpp
  timing/timecode.cpp
  tracks/adts_keeper.cpp
  tracks/audio_converter.cpp
  tracks/cover.cpp
  tracks/fitting.cpp
  tracks/gap_filler.cpp
  tracks/overlap_splitter.cpp
  tracks/subtitle_converter.cpp
  tracks/track_choice.cpp
  tracks/track_converter.cpp
  tracks/track_mapper.cpp
  write/container.cpp
  write/dynamic_hdr_writer.cpp
  write/encoder.cpp
  write/encoder_format.cpp
  write/encoder_options.cpp
  write/film_writer.cpp
  write/muxer.cpp
  write/name_pattern.cpp
  write/nvenc_session.cpp
  write/output_rules.cpp
  write/pending_file.cpp
  write/picture_writer.cpp
  write/replacing.cpp
  write/rung.cpp
  write/sei.cpp
  write/static_hdr_writer.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/gpuscale_cmyk_profile.c
  ${CMAKE_CURRENT_BINARY_DIR}/gpuscale_languages.c
  main.cpp)
set_target_properties(gpuscale_cli PROPERTIES OUTPUT_NAME gpuscale)
target_include_directories(gpuscale_cli PRIVATE .)
target_link_libraries(gpuscale_cli PRIVATE
  gpuscale_av FFmpeg::avformat FFmpeg::avcodec FFmpeg::avfilter FFmpeg::swscale CLI11::CLI11
  JPEG::JPEG nlohmann_json::nlohmann_json PkgConfig::libass PkgConfig::stills Threads::Threads
  ${CMAKE_DL_LIBS})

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

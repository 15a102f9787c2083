find_package(Threads REQUIRED)

# All but the C API. It is apart so that tests can plan any GPU's launches without one.
add_library(gpuscale_internals STATIC
  src/colour/conversion.cpp
  src/colour/dither.cpp
  src/colour/dolby_vision.cpp
  src/colour/primaries.cpp
  src/colour/profile.cpp
  src/colour/signal.cpp
  src/colour/tone_curves.cpp
  src/cpu/cores.cpp
  src/cpu/cpu_backend.cpp
  src/cpu/cpu_runner.cpp
  src/cpu/fixed_pass.cpp
  src/cpu/fixed_tile.cpp
  src/cpu/fused_stages.cpp
  src/cpu/pillow_runner.cpp
  src/cpu/thread_pool.cpp
  src/cpu/tile.cpp
  src/cpu/tiled_stage.cpp
  src/image/format.cpp
  src/image/image.cpp
  src/image/tags.cpp
  src/options/cube_file.cpp
  src/options/option_table.cpp
  src/options/option_text.cpp
  src/options/options.cpp
  src/plan/blend.cpp
  src/plan/derive_output.cpp
  src/plan/derive_tags.cpp
  src/plan/fill_stage.cpp
  src/plan/framing.cpp
  src/plan/measure_stage.cpp
  src/plan/pillow_stage.cpp
  src/plan/plan.cpp
  src/plan/plan_text.cpp
  src/plan/recipe.cpp
  src/plan/resample_stage.cpp
  src/resample/axis.cpp
  src/resample/kernel.cpp)
target_include_directories(gpuscale_internals PUBLIC include src)
target_link_libraries(gpuscale_internals PRIVATE hwy::hwy Threads::Threads)
set_target_properties(gpuscale_internals PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)

if(WIN32)
  add_library(gpuscale STATIC)
else()
  add_library(gpuscale SHARED)
endif()
target_sources(gpuscale PRIVATE
  src/api/batch_api.cpp
  src/api/blend_api.cpp
  src/api/boundary.cpp
  src/api/device_api.cpp
  src/api/frame_api.cpp
  src/api/image_api.cpp
  src/api/memory_api.cpp
  src/api/options_api.cpp
  src/api/plan_api.cpp
  src/api/plan_cache.cpp)
add_library(gpuscale::gpuscale ALIAS gpuscale)
target_sources(gpuscale PUBLIC FILE_SET HEADERS BASE_DIRS include
  FILES include/gpuscale/gpuscale.h include/gpuscale/gpuscale.hpp)
target_link_libraries(gpuscale PRIVATE gpuscale_internals)
target_link_options(gpuscale PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Clang leaves a sanitizer's functions to the program.
if(NOT GPUSCALE_SANITIZE)
  target_link_options(gpuscale PRIVATE LINKER:--no-undefined)
endif()
target_compile_definitions(gpuscale PRIVATE GPUSCALE_VERSION="${PROJECT_VERSION}")
set_target_properties(gpuscale PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH $ORIGIN
  BUILD_WITH_INSTALL_RPATH ON)

# Tiles are arrays of vectors, which needs vectors of a fixed size and of more than one lane.
target_compile_definitions(gpuscale_internals PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)"
  HWY_BROKEN_EMU128=0)
# These let the compiler vectorise the colour maths that is shared with the kernels.
set_source_files_properties(src/cpu/tile.cpp PROPERTIES
  COMPILE_OPTIONS
  "-fopenmp-simd;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
# And this, the weights of a kernel.
set_source_files_properties(src/resample/axis.cpp src/resample/kernel.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math)

if(GPUSCALE_HAS_CUDA)
  target_sources(gpuscale_internals PRIVATE
    src/cuda/cuda_backend.cpp
    src/cuda/device_batch.cpp
    src/cuda/device_plan.cpp
    src/cuda/fill/fill_launch.cpp
    src/cuda/general/batch_launch.cpp
    src/cuda/general/general_launch.cpp
    src/cuda/general/quad_band.cpp
    src/cuda/grouped_launch.cpp
    src/cuda/launch/tables.cpp
    src/cuda/measure/measure_launch.cpp
    src/cuda/pillow/pillow_launch.cpp
    src/cuda/plan_launch.cpp
    src/cuda/runtime/driver.cpp
    src/cuda/runtime/gpu.cpp
    src/cuda/runtime/memory_pool.cpp
    src/cuda/runtime/staging.cpp
    src/cuda/runtime/uploader.cpp
    src/cuda/runtime/workspaces.cpp
    src/cuda/tensor/band.cpp
    src/cuda/tensor/curve_tables.cpp
    src/cuda/tensor/pixels_choice.cpp
    src/cuda/tensor/pixels_launch.cpp
    src/cuda/tensor/planes_launch.cpp
    src/cuda/tensor/precision.cpp
    src/cuda/tensor/rows_feeds.cpp
    src/cuda/tensor/rows_launch.cpp
    src/cuda/tensor/rows_tiling.cpp
    src/cuda/tensor/schedule_choice.cpp
    src/cuda/tensor/tensor_launch.cpp
    src/cuda/tensor/tensor_map.cpp
    src/cuda/tensor/tile_layout.cpp)
  target_link_libraries(gpuscale_internals PUBLIC gpuscale_cuda_headers PRIVATE ${CMAKE_DL_LIBS})
  gpuscale_embed_kernels(gpuscale_internals src/cuda/fill/fill.cu gs_fill_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/blend/blend.cu gs_blend_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/measure/measure.cu gs_measure_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/pillow/pillow.cu gs_pillow_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/general/kernels/general.cu gs_general_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/tensor/kernels/planes.cu gs_planes_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/tensor/kernels/pixels.cu gs_pixels_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/tensor/kernels/rows.cu gs_rows_kernels)
else()
  target_sources(gpuscale_internals PRIVATE src/cuda/no_cuda.cpp)
endif()

# The Windows plugin only scales, so it needs neither libjpeg-turbo nor lcms2.
if(WIN32)
  target_sources(gpuscale_internals PRIVATE
    src/colour/no_profile_table.cpp src/cpu/no_jpeg.cpp
    $<$<BOOL:${GPUSCALE_HAS_CUDA}>:src/cuda/jpeg/no_jpeg.cpp>)
  return()
endif()

find_package(JPEG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lcms2 REQUIRED IMPORTED_TARGET GLOBAL lcms2)

target_sources(gpuscale_internals PRIVATE src/colour/profile_table.cpp)
target_link_libraries(gpuscale_internals PRIVATE PkgConfig::lcms2)

# Apart, so that the tests and the fuzzer can run the GPU's algorithm on the host.
add_library(gpuscale_jpeg STATIC
  src/jpeg/encode/encoder.cpp
  src/jpeg/encode/headers.cpp
  src/jpeg/encode/libjpeg_writer.cpp
  src/jpeg/encode/sub_batch.cpp
  src/jpeg/huffman_tables.cpp
  src/jpeg/header.cpp
  src/jpeg/libjpeg.cpp
  src/jpeg/libjpeg_reader.cpp
  src/jpeg/metadata.cpp
  src/jpeg/scans.cpp
  src/jpeg/segments.cpp
  src/jpeg/sub_batch.cpp
  src/jpeg/sub_batch_bands.cpp
  src/jpeg/sub_batch_layout.cpp)
target_include_directories(gpuscale_jpeg PUBLIC include src)
target_link_libraries(gpuscale_jpeg PUBLIC JPEG::JPEG)
set_target_properties(gpuscale_jpeg PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)

target_link_libraries(gpuscale_internals PUBLIC gpuscale_jpeg)
target_sources(gpuscale PRIVATE src/api/jpeg_api.cpp src/api/jpeg_encode_api.cpp)
target_sources(gpuscale_internals PRIVATE src/cpu/jpeg_decoder.cpp src/cpu/jpeg_encoder.cpp)
if(GPUSCALE_HAS_CUDA)
  target_sources(gpuscale_internals PRIVATE
    src/cuda/jpeg/decoder.cpp src/cuda/jpeg/encoder.cpp src/cuda/jpeg/sub_batch_memory.cpp)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/jpeg/jpeg.cu gs_jpeg_kernels)
  gpuscale_embed_kernels(gpuscale_internals src/cuda/jpeg/jpeg_encode.cu gs_jpeg_encode_kernels)
endif()

install(TARGETS gpuscale EXPORT gpuscale
        LIBRARY COMPONENT library
        FILE_SET HEADERS COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

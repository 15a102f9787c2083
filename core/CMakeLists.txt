find_package(Threads REQUIRED)

if(WIN32)
  add_library(gpuscale STATIC)
else()
  add_library(gpuscale SHARED)
endif()
target_sources(gpuscale PRIVATE
  src/api/boundary.cpp
  src/api/device_api.cpp
  src/api/frame_api.cpp
  src/api/image_api.cpp
  src/api/options_api.cpp
  src/api/plan_api.cpp
  src/api/plan_cache.cpp
  src/cpu/cpu_backend.cpp
  src/cpu/fixed_pass.cpp
  src/cpu/fixed_tile.cpp
  src/cpu/thread_pool.cpp
  src/cpu/tile.cpp
  src/image/format.cpp
  src/image/image.cpp
  src/image/tags.cpp
  src/plan/axis.cpp
  src/plan/bars.cpp
  src/plan/derive_output.cpp
  src/plan/derive_tags.cpp
  src/plan/dither.cpp
  src/plan/framing.cpp
  src/plan/kernel.cpp
  src/plan/light_plan.cpp
  src/plan/option_names.cpp
  src/plan/option_value.cpp
  src/plan/options.cpp
  src/plan/plan.cpp
  src/plan/plan_text.cpp
  src/plan/signal.cpp
  src/plan/stage.cpp
  src/plan/tone_curves.cpp)
add_library(gpuscale::gpuscale ALIAS gpuscale)
target_include_directories(gpuscale PRIVATE src)
target_sources(gpuscale PUBLIC FILE_SET HEADERS BASE_DIRS include
  FILES include/gpuscale/gpuscale.h include/gpuscale/gpuscale.hpp)
target_link_libraries(gpuscale PRIVATE hwy::hwy Threads::Threads)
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
target_compile_definitions(gpuscale PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)"
  HWY_BROKEN_EMU128=0)
# These let the compiler vectorise the colour maths that is shared with the kernels.
set_source_files_properties(src/cpu/tile.cpp PROPERTIES
  COMPILE_OPTIONS
  "-fopenmp-simd;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
# And this, the weights of a kernel.
set_source_files_properties(src/plan/axis.cpp src/plan/kernel.cpp PROPERTIES
  COMPILE_OPTIONS -fno-trapping-math)

if(GPUSCALE_HAS_CUDA)
  target_sources(gpuscale PRIVATE
    src/cuda/band.cpp
    src/cuda/batch.cpp
    src/cuda/block_layout.cpp
    src/cuda/cuda_backend.cpp
    src/cuda/device_plan.cpp
    src/cuda/driver.cpp
    src/cuda/general_path.cpp
    src/cuda/gpu.cpp
    src/cuda/pixels_path.cpp
    src/cuda/planes_path.cpp
    src/cuda/quad_band.cpp
    src/cuda/staging.cpp
    src/cuda/tables.cpp
    src/cuda/tensor_path.cpp
    src/cuda/tensor_precision.cpp
    src/cuda/tour_choice.cpp
    src/cuda/window_map.cpp)
  target_link_libraries(gpuscale PRIVATE gpuscale_cuda_headers ${CMAKE_DL_LIBS})
  gpuscale_embed_kernels(gpuscale src/cuda/kernels/bars.cu gs_bars_kernels)
  gpuscale_embed_kernels(gpuscale src/cuda/kernels/general.cu gs_general_kernels)
  gpuscale_embed_kernels(gpuscale src/cuda/kernels/tensor_planes.cu gs_tensor_planes_kernels)
  gpuscale_embed_kernels(gpuscale src/cuda/kernels/tensor_pixels.cu gs_tensor_pixels_kernels)
else()
  target_sources(gpuscale PRIVATE src/cuda/no_cuda.cpp)
endif()

# The Windows plugin only scales, so it needs no libjpeg-turbo.
if(WIN32)
  target_sources(gpuscale PRIVATE
    src/cpu/no_jpeg.cpp $<$<BOOL:${GPUSCALE_HAS_CUDA}>:src/cuda/no_jpeg.cpp>)
  return()
endif()

find_package(JPEG REQUIRED)

# Apart, so that the tests and the fuzzer can run the GPU's algorithm on the host.
add_library(gpuscale_jpeg STATIC
  src/jpeg/codebook.cpp
  src/jpeg/header.cpp
  src/jpeg/libjpeg.cpp
  src/jpeg/libjpeg_reader.cpp
  src/jpeg/metadata.cpp
  src/jpeg/scans.cpp
  src/jpeg/segments.cpp
  src/jpeg/wave.cpp
  src/jpeg/wave_layout.cpp)
target_include_directories(gpuscale_jpeg PUBLIC include src)
target_link_libraries(gpuscale_jpeg PUBLIC JPEG::JPEG)
set_target_properties(gpuscale_jpeg PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)

target_link_libraries(gpuscale PRIVATE gpuscale_jpeg)
target_sources(gpuscale PRIVATE src/api/jpeg_api.cpp src/cpu/jpeg_decoder.cpp)
if(GPUSCALE_HAS_CUDA)
  target_sources(gpuscale PRIVATE src/cuda/jpeg_decoder.cpp src/cuda/wave_memory.cpp)
  gpuscale_embed_kernels(gpuscale src/cuda/kernels/jpeg.cu gs_jpeg_kernels)
endif()

install(TARGETS gpuscale EXPORT gpuscale
        LIBRARY COMPONENT library
        FILE_SET HEADERS COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

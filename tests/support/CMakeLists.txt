find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(zimg REQUIRED IMPORTED_TARGET zimg)

# Free of GoogleTest, so that the benchmark can use it.
add_library(gpuscale_reference STATIC
  colour.cpp compare.cpp format.cpp frame_buffer.cpp framing.cpp kernel.cpp light.cpp patterns.cpp
  picture.cpp pipeline.cpp primaries.cpp raw.cpp reference.cpp resampler.cpp settings.cpp
  source_light.cpp tags.cpp transfer.cpp weights.cpp zimg.cpp)
target_include_directories(gpuscale_reference PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuscale_reference PUBLIC gpuscale Threads::Threads PRIVATE PkgConfig::zimg)

if(GPUSCALE_HAS_CUDA)
  # The static runtime loads the driver on first use, so programs still start where there is none.
  find_library(GPUSCALE_CUDART cudart_static REQUIRED
               HINTS ${GPUSCALE_CUDA_ROOT} /usr/local/cuda PATH_SUFFIXES lib64 lib)
  target_sources(gpuscale_reference PRIVATE cuda.cpp)
  target_link_libraries(gpuscale_reference
                        PUBLIC gpuscale_cuda_headers ${GPUSCALE_CUDART} ${CMAKE_DL_LIBS} rt)
else()
  target_sources(gpuscale_reference PRIVATE cuda_absent.cpp)
endif()

add_library(gpuscale_test_support STATIC gpu.cpp profiles.cpp)
target_link_libraries(gpuscale_test_support PUBLIC gpuscale_reference GTest::gtest
                      PRIVATE PkgConfig::lcms2)
gpuscale_compile_quickly(gpuscale_test_support)

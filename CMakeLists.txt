cmake_minimum_required(VERSION 3.25)
project(gpuscale VERSION 0.1.0 LANGUAGES C CXX)

option(GPUSCALE_FFMPEG "Build FFmpeg with the filters, and the CLI on it" ${PROJECT_IS_TOP_LEVEL})
option(GPUSCALE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(GPUSCALE_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${GPUSCALE_WERROR}>:-Werror>)

# Programs find their libraries by a relative path, so the built tree can move. RPATH, unlike
# RUNPATH, also finds the libraries that a bundled library needs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_link_options(LINKER:--disable-new-dtags)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Cuda)

add_subdirectory(core)
if(GPUSCALE_FFMPEG)
  add_subdirectory(filters/ffmpeg)
  add_subdirectory(cli)
endif()
if(GPUSCALE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

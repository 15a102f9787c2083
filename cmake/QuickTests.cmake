# Tests take far longer to optimise than to run, and most of the rest is reading GoogleTest.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(gpuscale_test_headers OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_compile_options(gpuscale_test_headers PRIVATE -O0)
target_link_libraries(gpuscale_test_headers PRIVATE GTest::gmock)
target_precompile_headers(gpuscale_test_headers PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <cmath> <filesystem> <fstream> <future> <random> <span>)

# Compiles TARGET without optimisation and with those headers, but for the named sources, whose
# loops would make the tests slow.
#   gpuscale_compile_quickly(TARGET [OPTIMISED_SOURCE]...)
function(gpuscale_compile_quickly target)
  # A sanitizer makes code without optimisation too slow to run.
  if(GPUSCALE_SANITIZE)
    return()
  endif()
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM gpuscale_test_headers)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -O2)
  set_property(SOURCE ${ARGN} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endfunction()

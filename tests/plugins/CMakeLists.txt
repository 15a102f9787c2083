add_executable(gpuscale_plugin_tests
  plugin_test.cpp vapoursynth.cpp
  aviutl_test.cpp samples_test.cpp vapoursynth_clips_test.cpp vapoursynth_pixels_test.cpp)
target_link_libraries(gpuscale_plugin_tests PRIVATE gpuscale_host_harness GTest::gmock_main)
gpuscale_compile_quickly(gpuscale_plugin_tests)

# A test whose variables are not set shows as skipped.
set(environment GPUSCALE_SAMPLES=${PROJECT_BINARY_DIR}/tests/package/samples)
if(GPUSCALE_HAS_CUDA)
  add_dependencies(gpuscale_plugin_tests gpuscale_stand_in_driver)
  list(APPEND environment GPUSCALE_STAND_IN=${PROJECT_BINARY_DIR}/tests/driver/libcuda.so.1)
endif()
if(GPUSCALE_VAPOURSYNTH AND GPUSCALE_VSPIPE)
  add_dependencies(gpuscale_plugin_tests vsgpuscale)
  list(APPEND environment GPUSCALE_VSPIPE=${GPUSCALE_VSPIPE})
endif()
if(GPUSCALE_AVIUTL)
  find_program(GPUSCALE_WINE NAMES wine64 wine PATHS /usr/lib/wine REQUIRED)
  find_program(GPUSCALE_WINDOWS_OBJDUMP x86_64-w64-mingw32-objdump REQUIRED)
  list(APPEND environment
       GPUSCALE_AVIUTL=${GPUSCALE_AVIUTL_DIR} GPUSCALE_OBJDUMP=${GPUSCALE_WINDOWS_OBJDUMP}
       GPUSCALE_WINE=${GPUSCALE_WINE} WINEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/wine WINEDEBUG=-all
       WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=)
endif()

# CMake 3.25 flattens a list in a discovered test's properties, so `env` sets the variables.
set_target_properties(gpuscale_plugin_tests PROPERTIES
  CROSSCOMPILING_EMULATOR "${CMAKE_COMMAND};-E;env;${environment}")
gtest_discover_tests(gpuscale_plugin_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     TEST_FILTER "VapourSynth*")
gtest_discover_tests(gpuscale_plugin_tests DISCOVERY_MODE PRE_TEST
                     TEST_FILTER "AviUtl.*" PROPERTIES RESOURCE_LOCK wine)
gtest_discover_tests(gpuscale_plugin_tests DISCOVERY_MODE PRE_TEST
                     TEST_FILTER "Samples.*" PROPERTIES FIXTURES_REQUIRED samples)

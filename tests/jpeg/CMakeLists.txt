find_package(JPEG REQUIRED)

# Every test that needs a JPEG file, or libjpeg's pixels, uses these.
add_library(gpuscale_jpeg_harness STATIC
  harness/edits.cpp harness/encoder.cpp harness/reference.cpp)
target_include_directories(gpuscale_jpeg_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuscale_jpeg_harness PUBLIC gpuscale JPEG::JPEG)
# Coverage of them would guide the fuzzer nowhere, and slow it down.
if(GPUSCALE_SANITIZE MATCHES "fuzzer")
  target_compile_options(gpuscale_jpeg_harness PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

add_executable(gpuscale_jpeg_tests
  ../core/harness/devices.cpp ../core/harness/refusal.cpp ../core/harness/stream_gate.cpp
  harness/batch.cpp harness/encode_batch.cpp harness/ways.cpp fuzz/check.cpp host_run.cpp
  arguments_test.cpp batch_test.cpp coding_test.cpp corpus_test.cpp damage_test.cpp fuzz_test.cpp
  encode_test.cpp gpu_test.cpp header_test.cpp markers_test.cpp progressive_test.cpp
  synchronisation_test.cpp)
target_link_libraries(gpuscale_jpeg_tests PRIVATE
  gpuscale_jpeg gpuscale_jpeg_harness gpuscale_test_support GTest::gmock_main)
gpuscale_compile_quickly(gpuscale_jpeg_tests harness/batch.cpp harness/encode_batch.cpp
                         fuzz/check.cpp host_run.cpp)

gtest_discover_tests(gpuscale_jpeg_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_PREFIX Jpeg.)

include(StandIn.cmake)

add_executable(gpuscale_driver_tests
  ../core/harness/refusal.cpp ../hosts/harness/jpeg.cpp ../support/tags.cpp scenarios.cpp heap.cpp
  fault_test.cpp launch_test.cpp version_test.cpp waiting_test.cpp)
target_link_libraries(gpuscale_driver_tests PRIVATE
  gpuscale_jpeg_harness gpuscale_stand_in_driver GTest::gmock_main)
gpuscale_compile_quickly(gpuscale_driver_tests)
# Out of bin/, which is bundled with every library that it needs.
set_target_properties(gpuscale_driver_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(gpuscale_driver_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

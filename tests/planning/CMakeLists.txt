# These see the library's insides, and so can plan for GPUs that are not there.
add_executable(gpuscale_planning_tests
  planner.cpp batch_weights_test.cpp cube_file_test.cpp kernel_image_test.cpp launch_test.cpp
  pillow_test.cpp precision_test.cpp text_test.cpp)
target_link_libraries(gpuscale_planning_tests PRIVATE
  gpuscale_fuzz_cube_check gpuscale_job_harness GTest::gmock_main)
gpuscale_compile_quickly(gpuscale_planning_tests batch_weights_test.cpp pillow_test.cpp)
# Out of bin/, since they need the build folder and no GPU.
set_target_properties(gpuscale_planning_tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(gpuscale_planning_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/core)

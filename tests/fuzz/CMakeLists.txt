add_library(gpuscale_fuzz_checks STATIC options.cpp plan.cpp)
target_include_directories(gpuscale_fuzz_checks PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuscale_fuzz_checks PUBLIC gpuscale)

add_library(gpuscale_fuzz_cube_check STATIC cube.cpp)
target_include_directories(gpuscale_fuzz_cube_check PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuscale_fuzz_cube_check PUBLIC gpuscale_internals)

# Without libFuzzer nothing links these, and they are only kept under our warnings.
if(NOT GPUSCALE_SANITIZE MATCHES "fuzzer")
  add_library(gpuscale_fuzz_lint OBJECT fuzzer.cpp write_jpeg_seeds.cpp)
  target_compile_definitions(gpuscale_fuzz_lint PRIVATE GPUSCALE_FUZZ_CHECK=check_plan)
  target_link_libraries(gpuscale_fuzz_lint PRIVATE gpuscale_fuzz_checks)
  return()
endif()

add_library(gpuscale_fuzz_jpeg_check STATIC ../jpeg/fuzz/check.cpp ../jpeg/host_run.cpp)
target_link_libraries(gpuscale_fuzz_jpeg_check PUBLIC
  gpuscale_fuzz_checks gpuscale_jpeg gpuscale_jpeg_harness)
# Tracing each comparison in the inner loops would take most of the time.
target_compile_options(gpuscale_internals PRIVATE -fno-sanitize-coverage=trace-cmp)
set_source_files_properties(../jpeg/host_run.cpp PROPERTIES
  COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)

add_executable(write_jpeg_seeds write_jpeg_seeds.cpp)
target_link_libraries(write_jpeg_seeds PRIVATE gpuscale_fuzz_jpeg_check)

function(add_fuzzer name check)
  add_executable(fuzz_${name} fuzzer.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE GPUSCALE_FUZZ_CHECK=${check})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(cube check_cube gpuscale_fuzz_cube_check)
add_fuzzer(jpeg check_against_libjpeg gpuscale_fuzz_jpeg_check)
add_fuzzer(options check_options gpuscale_fuzz_checks)
add_fuzzer(plan check_plan gpuscale_fuzz_checks)
add_dependencies(fuzz_jpeg write_jpeg_seeds)
if(GPUSCALE_HAS_CUDA)
  # So that the GPU's planner is fuzzed too.
  target_link_libraries(fuzz_plan PRIVATE gpuscale_stand_in_driver)
  target_link_options(fuzz_plan PRIVATE LINKER:--no-as-needed)
endif()

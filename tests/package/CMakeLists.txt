# add_package_test(NAME FUNCTION [PROPERTY VALUE]...) runs a function of checks.sh.
function(add_package_test name function)
  add_test(NAME Package.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/checks.sh ${function} ${PROJECT_BINARY_DIR}
                   ${CMAKE_INSTALL_LIBDIR} "$<$<BOOL:${GPUSCALE_HAS_CUDA}>:${GPUSCALE_NVCC}>")
  set_tests_properties(Package.${name} PROPERTIES SKIP_RETURN_CODE 77 ${ARGN})
endfunction()

add_package_test(InstallsAndMoves install_and_move FIXTURES_SETUP installed)
add_package_test(RunsTheMainJobByItself run_main_job FIXTURES_REQUIRED installed)
add_package_test(ExportsTheCApiAlone check_exports FIXTURES_REQUIRED installed)
add_package_test(WorksWithPkgConfig build_with_pkg_config FIXTURES_REQUIRED installed)
add_package_test(WorksWithFindPackage build_samples
                 FIXTURES_REQUIRED installed FIXTURES_SETUP samples)
add_package_test(RunsTheReleasedSamples build_released_samples FIXTURES_REQUIRED installed)
add_package_test(PassesOverAnOldNvcc pass_over_old_nvcc)
add_package_test(ABundleRunsTheChosenTests run_bundled_tests)
# These are slow, so scripts/test.sh leaves them to scripts/release.sh.
add_package_test(WorksWithFetchContent build_with_fetch_content LABELS release)
add_package_test(TheDebHidesNoOtherFfmpeg check_deb LABELS release)

# Nothing links this. It puts the samples under our warnings, and under clang-tidy.
add_library(gpuscale_samples_lint OBJECT ${PROJECT_SOURCE_DIR}/samples/scale_picture.c)
target_link_libraries(gpuscale_samples_lint PRIVATE gpuscale)
if(GPUSCALE_HAS_CUDA)
  target_sources(gpuscale_samples_lint PRIVATE ${PROJECT_SOURCE_DIR}/samples/jpeg_tensor.cpp)
  target_link_libraries(gpuscale_samples_lint PRIVATE gpuscale_cuda_headers)
endif()

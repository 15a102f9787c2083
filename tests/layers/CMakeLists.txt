function(add_layer_test name root layers)
  add_test(NAME Layers.${name}
           COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/${root} "-DLAYERS=${layers}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
endfunction()

add_layer_test(TheCoreIncludesOnlyDownwards core/src
               "api cuda cpu backend jpeg,plan options colour,resample image base")
add_layer_test(TheCommandIncludesOnlyDownwards cli
               "batch job command,report scale,split,subtitles,tracks fields,package,timing read,write still device base")

add_layer_test(AnIncludeUpwardsIsFound core/src "base api")
set_tests_properties(Layers.AnIncludeUpwardsIsFound PROPERTIES
  PASS_REGULAR_EXPRESSION "api/[a-z_.]+ includes base/")

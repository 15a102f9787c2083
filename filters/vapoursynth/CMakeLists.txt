find_program(GPUSCALE_VSPIPE vspipe DOC "VapourSynth's vspipe, for the tests")
cmake_path(GET GPUSCALE_VSPIPE PARENT_PATH vspipe_folder)

# From pip, it keeps its headers inside its Python package.
find_program(vspipes_python NAMES python3 python HINTS ${vspipe_folder} NAMES_PER_DIR NO_CACHE)
execute_process(COMMAND ${vspipes_python} -c "import vapoursynth; print(vapoursynth.get_include())"
                OUTPUT_VARIABLE include_from_pip OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(GPUSCALE_VAPOURSYNTH_INCLUDE VapourSynth4.h
          HINTS ${include_from_pip} ${vspipe_folder}/../include PATH_SUFFIXES vapoursynth REQUIRED)

# The library is inside, so that the one file can be copied into any plugin folder.
add_library(vsgpuscale MODULE $<TARGET_OBJECTS:gpuscale>
  arguments.cpp filter.cpp formats.cpp picture.cpp plugin.cpp properties.cpp)
target_include_directories(vsgpuscale SYSTEM PRIVATE ${GPUSCALE_VAPOURSYNTH_INCLUDE})
target_link_libraries(vsgpuscale PRIVATE gpuscale_internals)
target_link_options(vsgpuscale PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_definitions(vsgpuscale PRIVATE
  GPUSCALE_VERSION_MAJOR=${PROJECT_VERSION_MAJOR} GPUSCALE_VERSION_MINOR=${PROJECT_VERSION_MINOR})
set_target_properties(vsgpuscale PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vapoursynth)
install(TARGETS vsgpuscale DESTINATION ${CMAKE_INSTALL_LIBDIR}/vapoursynth COMPONENT programs)

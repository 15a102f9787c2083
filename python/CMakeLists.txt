# The package is laid out in the build's python/ folder, from where it can be imported.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/gpuscale)
nanobind_add_module(gpuscale_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE
  src/arrays.cpp src/devices.cpp src/files.cpp src/jpeg.cpp src/module.cpp)
get_target_property(nanobind_library gpuscale_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
target_compile_options(${nanobind_library} PRIVATE -w)
target_link_libraries(gpuscale_python PRIVATE gpuscale)
set_target_properties(gpuscale_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  # A wheel holds no links.
  set_target_properties(gpuscale PROPERTIES VERSION 0)
  install(TARGETS gpuscale_python gpuscale LIBRARY DESTINATION gpuscale COMPONENT python NAMELINK_SKIP)
  return()
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gpuscale CONFIGURE_DEPENDS gpuscale/*)
foreach(part IN LISTS parts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpuscale/${part} ${package}/${part} SYMBOLIC)
endforeach()

find_package(Python REQUIRED COMPONENTS Interpreter)

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_(.*)\\.py$" "Python.\\1" name ${file})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # pytest ends with 5 if a whole file was skipped.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5
                       ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endforeach()

# These compile the library again, so scripts/test.sh leaves them to scripts/release.sh.
foreach(way IN ITEMS wheel folder git)
  add_test(NAME Python.InstallsFrom.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${way} ${Python_EXECUTABLE})
  set_tests_properties(Python.InstallsFrom.${way} PROPERTIES LABELS release TIMEOUT 3600)
endforeach()

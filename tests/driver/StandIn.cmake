# The stand-in has the real driver's name, so a process that has loaded it finds no other.
add_library(gpuscale_stand_in_driver SHARED
  ${CMAKE_CURRENT_LIST_DIR}/calls.cpp ${CMAKE_CURRENT_LIST_DIR}/ledger.cpp)
target_include_directories(gpuscale_stand_in_driver PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuscale_stand_in_driver PUBLIC gpuscale_cuda_headers)
if(WIN32)
  set_target_properties(gpuscale_stand_in_driver PROPERTIES PREFIX "" OUTPUT_NAME nvcuda)
else()
  target_sources(gpuscale_stand_in_driver PRIVATE
    ${CMAKE_CURRENT_LIST_DIR}/ffmpeg_calls.cpp ${CMAKE_CURRENT_LIST_DIR}/unserved_calls.c)
  # Away from lib/, where the programs would take it for the driver.
  set_target_properties(gpuscale_stand_in_driver PROPERTIES
    OUTPUT_NAME cuda
    SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/driver)
endif()

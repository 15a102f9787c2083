# Fails if a file under ROOT includes one from a layer that is not below its own.
#   cmake -DROOT=FOLDER "-DLAYERS=top middle,its_peer bottom" -P check.cmake
# Layers are folders under ROOT, from the top down. Peers may not include each other. Files that lie
# in ROOT itself are above them all.
cmake_minimum_required(VERSION 3.25)

separate_arguments(layers UNIX_COMMAND "${LAYERS}")

# Sets `result`_folder and `result`_depth. The folder is empty for a path outside the layers.
function(find_layer path result)
  set(${result}_folder "" PARENT_SCOPE)
  set(depth 0)
  foreach(layer IN LISTS layers)
    string(REPLACE "," ";" peers ${layer})
    foreach(folder IN LISTS peers)
      if(path MATCHES "^${folder}/")
        set(${result}_folder ${folder} PARENT_SCOPE)
        set(${result}_depth ${depth} PARENT_SCOPE)
        return()
      endif()
    endforeach()
    math(EXPR depth "${depth} + 1")
  endforeach()
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/*.[ch] ${ROOT}/*.[ch]pp ${ROOT}/*.cu ${ROOT}/*.cuh)
list(FILTER files INCLUDE REGEX "/")
if(NOT files)
  message(FATAL_ERROR "There are no sources in folders of ${ROOT}")
endif()

foreach(file IN LISTS files)
  find_layer(${file} own)
  if(NOT own_folder)
    message(SEND_ERROR "${file} is in no layer: add its folder to tests/layers/CMakeLists.txt")
    continue()
  endif()
  file(STRINGS ${ROOT}/${file} includes REGEX "^ *# *include *[\"<]")
  list(TRANSFORM includes REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1")
  foreach(included IN LISTS includes)
    find_layer(${included} other)
    if(included MATCHES "\\.\\./")
      message(SEND_ERROR "${file} includes ${included} by a relative path, which hides its layer")
    elseif(other_folder AND NOT other_folder STREQUAL own_folder
           AND other_depth LESS_EQUAL own_depth)
      message(SEND_ERROR "${file} includes ${included}, which is not in a lower layer")
    endif()
  endforeach()
endforeach()

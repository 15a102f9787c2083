# Finds nvcc, and sets GPUSCALE_HAS_CUDA. The toolkit gives only the compiler and cuda.h: kernels
# are embedded as a fatbin, and the driver is loaded at run time.

set(GPUSCALE_CUDA_ARCHITECTURES "75;80;90;100;120" CACHE STRING
    "GPU architectures to compile for; each also serves its later minor versions")

# A batch's kernel takes more parameters than an older nvcc allows.
function(gpuscale_check_nvcc is_usable nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.1)
    message(NOTICE "gpuscale: ${nvcc} is too old: it is from CUDA ${CMAKE_MATCH_1}")
    set(${is_usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(GPUSCALE_HAS_CUDA OFF)
if(GPUSCALE_CUDA)
  find_program(GPUSCALE_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin
               VALIDATOR gpuscale_check_nvcc)
endif()
if(NOT GPUSCALE_CUDA OR NOT GPUSCALE_NVCC)
  message(NOTICE "gpuscale: building the CPU back end only; the GPU needs nvcc (CUDA 12.1 or later)")
  return()
endif()
set(GPUSCALE_HAS_CUDA ON)
execute_process(COMMAND ${GPUSCALE_NVCC} --version OUTPUT_VARIABLE banner)
string(REGEX REPLACE ".*release ([0-9.]+).*" "\\1" GPUSCALE_CUDA_VERSION "${banner}")

file(REAL_PATH ${GPUSCALE_NVCC} nvcc_file)
cmake_path(GET nvcc_file PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH GPUSCALE_CUDA_ROOT)
find_program(GPUSCALE_BIN2C bin2c HINTS ${nvcc_folder} /usr/local/cuda/bin REQUIRED)
find_path(GPUSCALE_CUDA_INCLUDE cuda.h HINTS ${GPUSCALE_CUDA_ROOT}/include /usr/local/cuda/include
          REQUIRED)
add_library(gpuscale_cuda_headers INTERFACE)
if(CMAKE_CROSSCOMPILING)
  # It may lie among this system's own headers.
  file(COPY ${GPUSCALE_CUDA_INCLUDE}/cuda.h DESTINATION ${PROJECT_BINARY_DIR}/cuda)
  set(GPUSCALE_CUDA_INCLUDE ${PROJECT_BINARY_DIR}/cuda)
endif()
target_include_directories(gpuscale_cuda_headers SYSTEM INTERFACE ${GPUSCALE_CUDA_INCLUDE})

# An older toolkit does not know the newest GPUs; they run its PTX.
execute_process(COMMAND ${GPUSCALE_NVCC} --list-gpu-code OUTPUT_VARIABLE known_architectures
                COMMAND_ERROR_IS_FATAL ANY)

# The demo compiles for this machine's GPUs alone, if the toolkit and the kernels suit them all.
set(suitable ${GPUSCALE_LOCAL_ARCHITECTURES})
foreach(architecture IN LISTS GPUSCALE_LOCAL_ARCHITECTURES)
  if(architecture LESS 75 OR NOT known_architectures MATCHES "sm_${architecture}\n")
    set(suitable "")
  endif()
endforeach()
if(suitable)
  set(GPUSCALE_CUDA_ARCHITECTURES ${suitable})
endif()

set(GPUSCALE_GENCODE "")
foreach(architecture IN LISTS GPUSCALE_CUDA_ARCHITECTURES)
  if(known_architectures MATCHES "sm_${architecture}\n")
    list(APPEND GPUSCALE_GENCODE -gencode=arch=compute_${architecture},code=sm_${architecture})
    # The PTX also has to serve GPUs that lie between those listed, such as sm_110.
    if(NOT ptx OR architecture LESS_EQUAL 90)
      set(ptx ${architecture})
    endif()
  endif()
endforeach()
if(NOT GPUSCALE_GENCODE)
  message(FATAL_ERROR "${GPUSCALE_NVCC} knows none of: ${GPUSCALE_CUDA_ARCHITECTURES}")
endif()
list(APPEND GPUSCALE_GENCODE -gencode=arch=compute_${ptx},code=compute_${ptx})

set(GPUSCALE_COMPRESSION -Xfatbin=-compress-all)
if(GPUSCALE_CUDA_VERSION VERSION_GREATER_EQUAL 13)
  # A fifth smaller, but not every driver for CUDA 12 can unpack it.
  list(APPEND GPUSCALE_COMPRESSION --compress-mode=size)
endif()

# Compiles SOURCE to a fatbin, which TARGET sees as `extern "C" const unsigned long long SYMBOL[]`.
# SYMBOL.fatbin.txt lists its kernels and what they need, for the tests.
# The build for Windows takes the very same ones from GPUSCALE_COMPILED_KERNELS.
function(gpuscale_embed_kernels target source symbol)
  if(GPUSCALE_COMPILED_KERNELS)
    target_sources(${target} PRIVATE ${GPUSCALE_COMPILED_KERNELS}/${symbol}.fatbin.c)
    return()
  endif()
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.fatbin)
  set(compile ${GPUSCALE_NVCC} -fatbin)
  if(GPUSCALE_NVCC_LAUNCHER)
    # The launcher turns -c back into -fatbin.
    set(compile ${GPUSCALE_NVCC_LAUNCHER} ${GPUSCALE_NVCC} -c)
  endif()
  add_custom_command(
    OUTPUT ${fatbin}.c
    COMMAND ${compile} -std=c++20 --expt-relaxed-constexpr ${GPUSCALE_GENCODE}
            ${GPUSCALE_COMPRESSION} "$<$<BOOL:${GPUSCALE_WERROR}>:-Werror=all-warnings>"
            -I${PROJECT_SOURCE_DIR}/core/src -I${PROJECT_SOURCE_DIR}/core/include
            -MD -MF ${fatbin}.d -MT ${fatbin}.c -o ${fatbin} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            --resource-usage 2> ${fatbin}.txt || sh -c "cat ${symbol}.fatbin.txt && false"
    COMMAND ${GPUSCALE_BIN2C} --const --type longlong --name ${symbol} ${fatbin} > ${fatbin}.c
    DEPENDS ${source}
    DEPFILE ${fatbin}.d
    COMMENT "Compiling the kernels in ${source}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${fatbin}.c)
endfunction()

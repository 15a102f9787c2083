# Compiles through ccache, if it is installed and no other launcher is chosen.
find_program(GPUSCALE_CCACHE ccache DOC "ccache, or OFF to build without it")
if(NOT GPUSCALE_CCACHE OR CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

# DEPEND compares whole headers, where the preprocessor would see one GPU architecture's code only.
# Precompiled headers need the SLOPPINESS.
set(settings CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros)
# This lets checkouts at different paths share results. ccache leaves a path that needs escaping in
# its list of headers, and another checkout would then watch this one's files.
if(NOT PROJECT_SOURCE_DIR MATCHES "[ #$]")
  list(APPEND settings CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
endif()
set(CMAKE_C_COMPILER_LAUNCHER env ${settings} ${GPUSCALE_CCACHE})
set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})

# The script is found on the PATH, because ccache splits its prefix at spaces.
set(GPUSCALE_NVCC_LAUNCHER
    ${CMAKE_COMMAND} -E env --modify PATH=path_list_append:${PROJECT_SOURCE_DIR}/scripts
    CCACHE_PREFIX=nvcc-fatbin.sh ${settings} ${GPUSCALE_CCACHE})

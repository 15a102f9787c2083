# Compiles through ccache, if it is installed and no other launcher is chosen.
find_program(GPUSCALE_CCACHE ccache DOC "ccache, or OFF to build without it")
if(NOT GPUSCALE_CCACHE OR CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

# BASEDIR lets checkouts at different paths share results. DEPEND compares whole headers, and spares
# a run of the preprocessor. Precompiled headers need the SLOPPINESS.
set(GPUSCALE_CCACHE_SETTINGS
    CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_LAUNCHER env ${GPUSCALE_CCACHE_SETTINGS} ${GPUSCALE_CCACHE})
endforeach()

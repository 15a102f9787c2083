# Cuts the build down to what scripts/demo.sh needs on this machine. These variables hide the cached
# options and leave them as they are, for a later build in the same folder.
set(GPUSCALE_TESTS OFF)

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                OUTPUT_VARIABLE capabilities RESULT_VARIABLE failure ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
if(failure OR NOT capabilities)
  message(NOTICE "gpuscale: nvidia-smi shows no GPU, so the demo leaves out the kernels; "
                 "scripts/setup.sh builds them")
  set(GPUSCALE_CUDA OFF)
else()
  string(REPLACE "." "" GPUSCALE_LOCAL_ARCHITECTURES "${capabilities}")
  list(REMOVE_DUPLICATES GPUSCALE_LOCAL_ARCHITECTURES)
  list(SORT GPUSCALE_LOCAL_ARCHITECTURES COMPARE NATURAL)
endif()

// The CUDA driver, loaded when it is first needed so that the library starts without one.
#pragma once

#include <cuda.h>

namespace gs::cuda {

// cuda.h maps some of these names to versioned ones, in the struct and at the call alike.
#define GS_FOR_EACH_DRIVER_CALL(X)      \
  X(cuCtxGetDevice)                     \
  X(cuCtxPopCurrent)                    \
  X(cuCtxPushCurrent)                   \
  X(cuCtxSynchronize)                   \
  X(cuDeviceGet)                        \
  X(cuDeviceGetAttribute)               \
  X(cuDeviceGetCount)                   \
  X(cuDeviceGetName)                    \
  X(cuDevicePrimaryCtxRelease)          \
  X(cuDevicePrimaryCtxRetain)           \
  X(cuDevicePrimaryCtxSetFlags)         \
  X(cuDeviceTotalMem)                   \
  X(cuDriverGetVersion)                 \
  X(cuEventCreate)                      \
  X(cuEventDestroy)                     \
  X(cuEventQuery)                       \
  X(cuEventRecord)                      \
  X(cuEventRecordWithFlags)             \
  X(cuEventSynchronize)                 \
  X(cuFuncGetAttribute)                 \
  X(cuFuncSetAttribute)                 \
  X(cuGetErrorName)                     \
  X(cuGetErrorString)                   \
  X(cuInit)                             \
  X(cuLaunchKernelEx)                   \
  X(cuMemAlloc)                         \
  X(cuMemAllocAsync)                    \
  X(cuMemAllocHost)                     \
  X(cuMemcpy2DAsync)                    \
  X(cuMemcpyDtoHAsync)                  \
  X(cuMemcpyHtoDAsync)                  \
  X(cuMemFree)                          \
  X(cuMemFreeAsync)                     \
  X(cuMemFreeHost)                      \
  X(cuMemGetInfo)                       \
  X(cuMemsetD32Async)                   \
  X(cuModuleGetFunction)                \
  X(cuModuleLoadData)                   \
  X(cuModuleUnload)                     \
  X(cuOccupancyMaxPotentialClusterSize) \
  X(cuPointerGetAttributes)             \
  X(cuStreamCreate)                     \
  X(cuStreamDestroy)                    \
  X(cuStreamGetId)                      \
  X(cuStreamIsCapturing)                \
  X(cuStreamWaitEvent)                  \
  X(cuTensorMapEncodeTiled)             \
  X(cuThreadExchangeStreamCaptureMode)

struct Driver {
#define GS_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  GS_FOR_EACH_DRIVER_CALL(GS_MEMBER)
#undef GS_MEMBER

  // Null in a driver older than CUDA 12.5.
  CUresult (*cuCtxRecordEvent)(CUcontext, CUevent) = nullptr;
};

// Loaded and initialised. Throws, with the cause, where there is no usable driver.
const Driver& driver();

// Throws unless `result` is success. `action` finishes the sentence "cannot ...".
void check(CUresult result, const char* action);

}  // namespace gs::cuda

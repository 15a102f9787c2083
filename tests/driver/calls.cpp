// The stand-in's side of each driver call that the library makes.
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <set>
#include <vector>

#include "driver/ledger.hpp"
#include "driver/stand_in.hpp"

using namespace gpuscale::test::stand_in;

namespace {

constexpr size_t kMemoryBytes = 1 << 30;

auto* const the_context = reinterpret_cast<CUcontext>(0x1000);
std::vector<void*>& context_references = *new std::vector<void*>;
std::set<std::string>& kernel_names = *new std::set<std::string>;
std::atomic<int> driver_version = CUDA_VERSION;
std::atomic<size_t> launches = 0;
std::atomic<size_t> waits = 0;

void* to_pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

template <class Work>
CUresult serve(const char* name, const Work& work) {
  const Call call(name);
  if (call.result() == CUDA_SUCCESS) work(call);
  return call.result();
}

template <class Work>
CUresult serve_in_context(const char* name, const Work& work) {
  return serve(name, [&](const Call& call) {
    call.require(context_depth() > 0, "no context is current");
    work(call);
  });
}

template <class Work>
CUresult serve_on(CUstream stream, const char* name, const Work& work) {
  return serve_in_context(name, [&](const Call& call) {
    call.require(stream == nullptr || stream == CU_STREAM_PER_THREAD ||
                     handle_holding(Kind::kStream, stream) != nullptr,
                 "no such stream");
    work(call);
  });
}

template <class Value>
CUresult answer(const char* name, Value* result, Value value) {
  return serve(name, [&](const Call&) { *result = value; });
}

template <class Handle>
CUresult create(const char* name, Kind kind, Handle* handle, size_t bytes = 1) {
  return serve_in_context(name, [&](const Call& call) {
    call.require(bytes > 0, "no bytes");
    *handle = reinterpret_cast<Handle>(make_handle(kind, bytes));
    call.trace(std::to_string(bytes));
  });
}

// The handle goes even if the call fails, as a failure here is that of earlier work.
CUresult destroy(const char* name, Kind kind, const void* handle) {
  const Call call(name);
  call.require(release_handle(kind, handle), "no such handle");
  call.trace("");
  return call.result();
}

void require_event(const Call& call, CUevent event) {
  call.require(handle_holding(Kind::kEvent, event) != nullptr, "no such event");
}

char* on_device(const Call& call, CUdeviceptr address, size_t bytes) {
  call.require(handle_holding(Kind::kDeviceMemory, to_pointer(address), bytes) != nullptr,
               "not within one block of device memory");
  return static_cast<char*>(to_pointer(address));
}

int device_attribute(CUdevice_attribute attribute) {
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return 9;
  if (attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) return 227 << 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) return 512;
  if (attribute == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) return 1;
  return attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 132 : 0;
}

}  // namespace

void gpuscale::test::stand_in::set_version(int version) { driver_version = version; }

size_t gpuscale::test::stand_in::launch_count() { return launches; }

size_t gpuscale::test::stand_in::wait_count() { return waits; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has another style
CUresult cuInit(unsigned /*flags*/) {
  return serve(__func__, [](const Call& call) { call.trace(""); });
}

CUresult cuGetErrorName(CUresult /*error*/, const char** name) {
  *name = "CUDA_ERROR_STAND_IN";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** meaning) {
  *meaning = "a fault that was asked for";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  return answer(__func__, version, driver_version.load());
}

CUresult cuDeviceGetCount(int* count) { return answer(__func__, count, 1); }

CUresult cuDeviceGet(CUdevice* device, int index) { return answer(__func__, device, index); }

CUresult cuCtxGetDevice(CUdevice* device) { return answer(__func__, device, 0); }

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  return answer(__func__, bytes, kMemoryBytes);
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return serve_in_context(__func__, [&](const Call&) { *free = *total = kMemoryBytes; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  return answer(__func__, value, device_attribute(attribute));
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice /*device*/) {
  return serve(__func__, [&](const Call&) { std::snprintf(name, capacity, "Stand-in"); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice /*device*/, unsigned /*flags*/) {
  return serve(__func__, [](const Call&) {});
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  return serve(__func__, [&](const Call& call) {
    context_references.push_back(make_handle(Kind::kContext, 1));
    *context = the_context;
    call.trace("");
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  const Call call(__func__);
  call.require(!context_references.empty(), "the context is not retained");
  release_handle(Kind::kContext, context_references.back());
  context_references.pop_back();
  call.trace("");
  return call.result();
}

CUresult cuCtxPushCurrent(CUcontext context) {
  const Call call(__func__);
  call.require(context == the_context && !context_references.empty(), "no such context");
  if (call.result() == CUDA_SUCCESS) {
    change_context_depth(1);
  } else {
    write_off_handles();
  }
  return call.result();
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  const Call call(__func__);
  call.require(context_depth() > 0, "no context is current");
  change_context_depth(-1);
  *context = the_context;
  return call.result();
}

CUresult cuCtxSynchronize() {
  ++waits;
  return serve_in_context(__func__, [](const Call&) {});
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
  return create(__func__, Kind::kDeviceMemory, memory, bytes);
}

CUresult cuMemFree(CUdeviceptr memory) {
  ++waits;
  return destroy(__func__, Kind::kDeviceMemory, to_pointer(memory));
}

CUresult cuMemAllocAsync(CUdeviceptr* memory, size_t bytes, CUstream /*stream*/) {
  return create(__func__, Kind::kDeviceMemory, memory, bytes);
}

CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream /*stream*/) {
  return destroy(__func__, Kind::kDeviceMemory, to_pointer(memory));
}

CUresult cuMemAllocHost(void** memory, size_t bytes) {
  return create(__func__, Kind::kPinnedMemory, memory, bytes);
}

CUresult cuMemFreeHost(void* memory) {
  ++waits;
  return destroy(__func__, Kind::kPinnedMemory, memory);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  constexpr uint32_t kFatbinMark = 0xBA55ED50;
  const bool is_ptx = std::memcmp(image, "//", 2) == 0;
  if (!is_ptx && std::memcmp(image, &kFatbinMark, sizeof kFatbinMark) != 0)
    return CUDA_ERROR_INVALID_IMAGE;
  ++waits;
  return create(__func__, Kind::kModule, module);
}

CUresult cuModuleUnload(CUmodule module) { return destroy(__func__, Kind::kModule, module); }

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return create(__func__, Kind::kStream, stream);
}

CUresult cuStreamDestroy(CUstream stream) { return destroy(__func__, Kind::kStream, stream); }

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return create(__func__, Kind::kEvent, event);
}

CUresult cuEventDestroy(CUevent event) { return destroy(__func__, Kind::kEvent, event); }

CUresult cuEventQuery(CUevent event) {
  return serve(__func__, [&](const Call& call) { require_event(call, event); });
}

CUresult cuEventSynchronize(CUevent event) {
  ++waits;
  return serve(__func__, [&](const Call& call) { require_event(call, event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return serve_on(stream, __func__, [&](const Call& call) { require_event(call, event); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned /*flags*/) {
  return serve_on(stream, __func__, [&](const Call& call) { require_event(call, event); });
}

// Older toolkits do not declare it.
extern "C" CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return serve(__func__, [&](const Call& call) {
    call.require(context == the_context, "no such context");
    require_event(call, event);
  });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return serve_on(stream, __func__,
                  [&](const Call&) { *id = reinterpret_cast<uintptr_t>(stream); });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return serve_on(stream, __func__, [&](const Call&) { *status = CU_STREAM_CAPTURE_STATUS_NONE; });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return answer(__func__, mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  return serve_on(stream, __func__, [&](const Call& call) { require_event(call, event); });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return serve(__func__, [&](const Call&) {
    const void* pinned = handle_holding(Kind::kPinnedMemory, to_pointer(address));
    for (unsigned i = 0; i < count; ++i) {
      if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
        *static_cast<unsigned*>(values[i]) = pinned != nullptr ? CU_MEMORYTYPE_HOST : 0;
      } else {
        *static_cast<unsigned long long*>(values[i]) = reinterpret_cast<uintptr_t>(pinned);
      }
    }
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return serve_on(stream, __func__,
                  [&](const Call& call) { std::memcpy(on_device(call, to, bytes), from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return serve_on(stream, __func__,
                  [&](const Call& call) { std::memcpy(to, on_device(call, from, bytes), bytes); });
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return serve_on(stream, __func__, [&](const Call& call) {
    char* words = on_device(call, to, count * sizeof value);
    for (size_t i = 0; i < count; ++i) std::memcpy(words + i * sizeof value, &value, sizeof value);
  });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return serve_on(stream, __func__, [&](const Call& call) {
    const size_t bytes = copy->WidthInBytes;
    for (size_t y = 0; y < copy->Height; ++y) {
      const char* from = copy->srcMemoryType == CU_MEMORYTYPE_HOST
                             ? static_cast<const char*>(copy->srcHost) + y * copy->srcPitch
                             : on_device(call, copy->srcDevice + y * copy->srcPitch, bytes);
      char* to = copy->dstMemoryType == CU_MEMORYTYPE_HOST
                     ? static_cast<char*>(copy->dstHost) + y * copy->dstPitch
                     : on_device(call, copy->dstDevice + y * copy->dstPitch, bytes);
      std::memcpy(to, from, bytes);
    }
  });
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType /*type*/, cuuint32_t /*rank*/,
                                void* data, const cuuint64_t* /*size*/, const cuuint64_t* strides,
                                const cuuint32_t* /*box*/, const cuuint32_t* /*element_strides*/,
                                CUtensorMapInterleave /*interleave*/,
                                CUtensorMapSwizzle /*swizzle*/,
                                CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill /*fill*/) {
  return serve(__func__, [&](const Call& call) {
    // Through a volatile, or the compiler takes the type's word for it.
    const volatile auto address = reinterpret_cast<uintptr_t>(map);
    call.require(address % 64 == 0, "the map is not aligned");
    call.require((reinterpret_cast<uintptr_t>(data) | strides[0]) % 16 == 0, "rows are unaligned");
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return serve_in_context(__func__, [&](const Call& call) {
    call.require(handle_holding(Kind::kModule, module) != nullptr, "no such module");
    *function =
        reinterpret_cast<CUfunction>(const_cast<char*>(kernel_names.emplace(name).first->c_str()));
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  return answer(__func__, value, attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION ? 90 : 0);
}

CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*which*/,
                            int /*value*/) {
  return serve_in_context(__func__, [](const Call&) {});
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction /*function*/,
                                            const CUlaunchConfig* /*config*/) {
  return answer(__func__, blocks, 8);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** /*arguments*/,
                          void** /*extra*/) {
  return serve_on(config->hStream, __func__, [&](const Call& call) {
    call.require(config->gridDimX > 0 && config->gridDimY > 0 && config->gridDimY <= 65535 &&
                     config->gridDimZ > 0 && config->gridDimZ <= 65535 && config->blockDimX > 0 &&
                     config->blockDimX <= 1024,
                 "an impossible grid");
    ++launches;
    std::string details = reinterpret_cast<const char*>(function);
    for (const unsigned number :
         {config->gridDimX, config->gridDimY, config->blockDimX, config->sharedMemBytes}) {
      details += ' ';
      details += std::to_string(number);
    }
    call.trace(config->hStream == CU_STREAM_PER_THREAD ? details + " per-thread" : details);
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

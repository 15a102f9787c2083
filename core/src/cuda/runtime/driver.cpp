#include "cuda/runtime/driver.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "base/error.hpp"

namespace gs::cuda {
namespace {

#ifdef _WIN32
void* open_library() {
  // Only from the system's folder, so that a file beside a project cannot pose as the driver.
  void* library = LoadLibraryExW(L"nvcuda.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  if (library != nullptr) return library;
  throw no_device("no NVIDIA driver was found (nvcuda.dll: error ", GetLastError(), ")");
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}
#else
void* open_library() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return library;
  throw no_device("no NVIDIA driver was found (", dlerror(), ")");
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }
#endif

std::string describe(const Driver& api, CUresult result) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (api.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      api.cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
    return concat("CUDA error ", result);
  }
  return concat(meaning, " (", name, ")");
}

template <class Function>
void resolve(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(find_symbol(library, name));
  if (function == nullptr) throw no_device("the NVIDIA driver is too old: it lacks ", name);
}

Driver load_driver() {
  // Never closed: the driver has threads of its own.
  void* library = open_library();

  Driver api;
#define GS_QUOTED(name) #name
#define GS_RESOLVE(name) resolve(library, GS_QUOTED(name), api.name);
  GS_FOR_EACH_DRIVER_CALL(GS_RESOLVE)
#undef GS_RESOLVE
#undef GS_QUOTED
  api.cuCtxRecordEvent =
      reinterpret_cast<decltype(api.cuCtxRecordEvent)>(find_symbol(library, "cuCtxRecordEvent"));

  if (const CUresult result = api.cuInit(0); result != CUDA_SUCCESS) {
    throw no_device("the NVIDIA driver did not start: ", describe(api, result));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = load_driver();
  return api;
}

void check(CUresult result, const char* action) {
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw Error(GPUSCALE_ERROR_OUT_OF_MEMORY,
                concat("cannot ", action, ": the GPU is out of memory"));
  }
  throw Error(GPUSCALE_ERROR_DEVICE, concat("cannot ", action, ": ", describe(driver(), result)));
}

}  // namespace gs::cuda

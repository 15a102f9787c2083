#include "support/cuda.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace gpuscale::test::cuda {
namespace {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
}

// The runtime has no calls for contexts, and linking the driver would stop a start without it.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) throw std::runtime_error(std::string("no driver has ") + name);
  if (const int status = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...)) {
    throw std::runtime_error(std::string(name) + ": error " + std::to_string(status));
  }
}

// A destructor cannot throw. A release fails only after a fault has ruined the context, and the
// next call that can throw reports that too.
template <class Call>
void print_failure_of(Call call) {
  try {
    call();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
}

}  // namespace

void Release::operator()(uint8_t* memory) const {
  print_failure_of([&] { check(cudaFree(memory), "cudaFree"); });
}

void Release::operator()(CUstream_st* stream) const {
  print_failure_of([&] { check(cudaStreamDestroy(stream), "cudaStreamDestroy"); });
}

void Release::operator()(CUctx_st* context) const {
  print_failure_of([&] { call_driver("cuCtxDestroy_v2", context); });
}

void Release::operator()(CUgraphExec_st* graph) const {
  print_failure_of([&] { check(cudaGraphExecDestroy(graph), "cudaGraphExecDestroy"); });
}

void ReleasePinned::operator()(uint8_t* memory) const {
  print_failure_of([&] { check(cudaFreeHost(memory), "cudaFreeHost"); });
}

PinnedMemory allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "cudaMallocHost");
  return PinnedMemory(static_cast<uint8_t*>(memory));
}

Memory allocate(size_t bytes) {
  Memory memory = try_allocate(bytes);
  if (!memory) check(cudaErrorMemoryAllocation, "cudaMalloc");
  return memory;
}

Memory try_allocate(size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) return nullptr;
  check(status, "cudaMalloc");
  return Memory(static_cast<uint8_t*>(memory));
}

void upload(uint8_t* device, std::span<const uint8_t> host) {
  check(cudaMemcpy(device, host.data(), host.size(), cudaMemcpyHostToDevice), "cudaMemcpy");
  wait_for(nullptr);  // from pageable memory, cudaMemcpy can return before the bytes arrive
}

void download(std::span<uint8_t> host, const uint8_t* device) {
  check(cudaMemcpy(host.data(), device, host.size(), cudaMemcpyDeviceToHost), "cudaMemcpy");
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return Stream(stream);
}

void wait_for(CUstream_st* stream) {
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

void enqueue_copy(CUstream_st* stream, uint8_t* to, const uint8_t* from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream), "cudaMemcpyAsync");
}

void enqueue_call(CUstream_st* stream, const std::function<void()>& function) {
  using Function = std::function<void()>;
  const cudaHostFn_t call_and_delete = [](void* pointer) {
    const std::unique_ptr<Function> owned(static_cast<Function*>(pointer));
    (*owned)();
  };
  auto* const pending = new Function(function);
  const cudaError_t status = cudaLaunchHostFunc(stream, call_and_delete, pending);
  if (status != cudaSuccess) delete pending;
  check(status, "cudaLaunchHostFunc");
}

Graph capture(CUstream_st* stream, const std::function<void()>& enqueue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  std::exception_ptr failure;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(captured, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);
  check(status, "cudaStreamEndCapture");
  cudaGraphExec_t graph = nullptr;
  check(cudaGraphInstantiate(&graph, captured, 0), "cudaGraphInstantiate");
  return Graph(graph);
}

void launch(const Graph& graph, CUstream_st* stream) {
  check(cudaGraphLaunch(graph.get(), stream), "cudaGraphLaunch");
}

Context make_context() {
  call_driver("cuInit", 0U);
  int device = 0;
  call_driver("cuDeviceGet", &device, 0);
  CUctx_st* created = nullptr;
  call_driver("cuCtxCreate_v2", &created, 0U, device);
  Context context(created);
  call_driver("cuCtxPopCurrent_v2", &created);
  return context;
}

CUctx_st* current_context() {
  CUctx_st* context = nullptr;
  call_driver("cuCtxGetCurrent", &context);
  return context;
}

void set_current_context(CUctx_st* context) { call_driver("cuCtxSetCurrent", context); }

}  // namespace gpuscale::test::cuda

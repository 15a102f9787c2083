// What a caller of the library does with CUDA. Every failure throws, as does every call in a build
// without CUDA. Objects belong to the current context: by default, the first GPU's primary one.
#pragma once

#include <gpuscale/gpuscale.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

struct CUgraphExec_st;

namespace gpuscale::test::cuda {

struct Release {
  void operator()(uint8_t* memory) const;
  void operator()(CUstream_st* stream) const;
  void operator()(CUctx_st* context) const;
  void operator()(CUgraphExec_st* graph) const;
};
using Memory = std::unique_ptr<uint8_t, Release>;
using Stream = std::unique_ptr<CUstream_st, Release>;
using Context = std::unique_ptr<CUctx_st, Release>;
using Graph = std::unique_ptr<CUgraphExec_st, Release>;

struct ReleasePinned {
  void operator()(uint8_t* memory) const;
};
using PinnedMemory = std::unique_ptr<uint8_t, ReleasePinned>;

Memory allocate(size_t bytes);
PinnedMemory allocate_pinned(size_t bytes);

// Null if the GPU has no room.
Memory try_allocate(size_t bytes);

// Both wait for the default stream, and for the copy itself.
void upload(uint8_t* device, std::span<const uint8_t> host);
void download(std::span<uint8_t> host, const uint8_t* device);

// It does not synchronise with the default stream, so work on the wrong stream shows.
Stream make_stream();
void wait_for(CUstream_st* stream);
void enqueue_copy(CUstream_st* stream, uint8_t* to, const uint8_t* from, size_t bytes);
void enqueue_call(CUstream_st* stream, const std::function<void()>& function);

// What `enqueue` puts on the stream, in the strictest mode of capture.
Graph capture(CUstream_st* stream, const std::function<void()>& enqueue);
void launch(const Graph& graph, CUstream_st* stream);

// A context apart from the primary one, such as FFmpeg makes. It does not become current.
Context make_context();
CUctx_st* current_context();
void set_current_context(CUctx_st* context);

}  // namespace gpuscale::test::cuda

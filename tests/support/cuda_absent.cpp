// Stands in for cuda.cpp in a build without CUDA, where GPU tests compile and then skip.
#include <stdexcept>

#include "support/cuda.hpp"

namespace gpuscale::test::cuda {
namespace {

[[noreturn]] void refuse() { throw std::runtime_error("this build has no CUDA"); }

}  // namespace

void Release::operator()(uint8_t*) const {}
void Release::operator()(CUstream_st*) const {}
void Release::operator()(CUctx_st*) const {}
void Release::operator()(CUgraphExec_st*) const {}
void ReleasePinned::operator()(uint8_t*) const {}

Memory allocate(size_t) { refuse(); }
PinnedMemory allocate_pinned(size_t) { refuse(); }
Memory try_allocate(size_t) { refuse(); }
void upload(uint8_t*, std::span<const uint8_t>) { refuse(); }
void download(std::span<uint8_t>, const uint8_t*) { refuse(); }
Stream make_stream() { refuse(); }
void wait_for(CUstream_st*) { refuse(); }
void enqueue_copy(CUstream_st*, uint8_t*, const uint8_t*, size_t) { refuse(); }
void enqueue_call(CUstream_st*, const std::function<void()>&) { refuse(); }
Graph capture(CUstream_st*, const std::function<void()>&) { refuse(); }
void launch(const Graph&, CUstream_st*) { refuse(); }
Context make_context() { refuse(); }
CUctx_st* current_context() { refuse(); }
void set_current_context(CUctx_st*) { refuse(); }

}  // namespace gpuscale::test::cuda

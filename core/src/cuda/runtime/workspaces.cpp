#include "cuda/runtime/workspaces.hpp"

#include <algorithm>
#include <bit>

#include "cuda/runtime/capture.hpp"

namespace gs::cuda {

// A list of one: a workspace whose last work is done, or is ahead on the stream anyway.
std::list<Workspaces::Workspace> Workspaces::claim(CUstream stream) {
  std::list<Workspace> claimed;
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(unclaimed_, [&](const Workspace& each) {
    return each.last_stream == stream || is_done(each.is_free);
  });
  if (found != unclaimed_.end()) {
    claimed.splice(claimed.end(), unclaimed_, found);
  } else {
    claimed.push_back({nullptr, 0, make_event(context_)});
  }
  return claimed;
}

void Workspaces::lend(size_t bytes, CUstream stream,
                      const std::function<void(std::byte*)>& enqueue) {
  const RelaxedCaptureScope relaxed;
  if (is_capturing(stream)) {
    std::list<MemoryPool::Block> own{pool_.take(bytes)};
    enqueue(own.front().get());
    const std::lock_guard lock(mutex_);
    in_graphs_.splice(in_graphs_.end(), own);
    return;
  }

  std::list<Workspace> claimed = claim(stream);
  Workspace& workspace = claimed.front();
  if (workspace.bytes < bytes) {
    workspace.bytes = std::bit_ceil(bytes);
    workspace.memory = pool_.take(workspace.bytes);
  }
  // The same handle may be another stream by now, or another thread's.
  queue_behind(workspace.is_free, stream);
  enqueue(workspace.memory.get());
  record(workspace.is_free, stream);
  workspace.last_stream = stream;
  const std::lock_guard lock(mutex_);
  unclaimed_.splice(unclaimed_.begin(), claimed);
}

}  // namespace gs::cuda

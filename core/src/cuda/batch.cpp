#include "cuda/batch.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "cuda/kernels/batch_params.hpp"

namespace gs::cuda {
namespace {

static_assert(kMaxRunsAtOnce <= kMaxBatchPictures);

bool fits_batch(const Frame& frame) {
  return frame.on_device && std::ranges::all_of(frame.planes, [](const PlaneView& plane) {
           return std::in_range<int>(plane.pitch);
         });
}

const BatchForm* form_of(const Run& run) {
  return fits_batch(run.source) && fits_batch(run.output) ? run.runner->batch_form() : nullptr;
}

BatchPicture picture_of(const Run& run, const BatchForm& form) {
  BatchPicture picture{.params = form.params, .blocks = form.launch.blocks_across};
  for (int index = 0; index < 2 * kMaxPlanes; ++index) {
    const Frame& frame = index < kMaxPlanes ? run.source : run.output;
    const PlaneView& plane = frame.planes[index % kMaxPlanes];
    picture.data[index] = plane.data;
    picture.pitches[index] = static_cast<int>(plane.pitch);
  }
  return picture;
}

}  // namespace

void run_in_batches(CUcontext context, std::span<const Run> runs, CUstream stream) {
  const ContextScope scope(context);
  std::bitset<kMaxRunsAtOnce> is_queued;
  BatchParams batch;
  for (size_t first = 0; first < runs.size(); ++first) {
    if (is_queued[first]) continue;
    const Run& leader = runs[first];
    if (form_of(leader) == nullptr) {
      leader.runner->run(leader.source, leader.output, stream);
      continue;
    }

    Launch launch = form_of(leader)->launch;
    launch.blocks_down = 0;
    for (size_t index = first; index < runs.size(); ++index) {
      const BatchForm* form = form_of(runs[index]);
      if (form == nullptr || form->launch.function != launch.function) continue;
      batch.pictures[launch.blocks_down++] = picture_of(runs[index], *form);
      launch.blocks_across = std::max(launch.blocks_across, form->launch.blocks_across);
      launch.threads = std::max(launch.threads, form->launch.threads);
      launch.shared_bytes = std::max(launch.shared_bytes, form->launch.shared_bytes);
      is_queued[index] = true;
    }
    launch(&batch, stream);
  }
}

}  // namespace gs::cuda

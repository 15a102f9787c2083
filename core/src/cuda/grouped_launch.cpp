#include "cuda/grouped_launch.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "cuda/device_plan.hpp"
#include "cuda/tensor/grouped_params.hpp"

namespace gs::cuda {
namespace {

static_assert(kMaxRunsAtOnce <= kMaxGroupedPictures);

const DevicePlan& plan_of(const Run& run) { return static_cast<const DevicePlan&>(*run.runner); }

bool can_be_grouped(const Frame& frame) {
  return frame.on_device && std::ranges::all_of(frame.planes, [](const PlaneView& plane) {
           return std::in_range<int>(plane.pitch);
         });
}

const GroupedForm* form_of(const Run& run) {
  return can_be_grouped(run.source) && can_be_grouped(run.output) ? plan_of(run).grouped_form()
                                                                  : nullptr;
}

GroupedPicture picture_of(const Run& run, const GroupedForm& form) {
  GroupedPicture picture{.params = form.params, .thread_blocks = form.launch.shape.grid_x};
  for (int index = 0; index < 2 * kMaxPlanes; ++index) {
    const Frame& frame = index < kMaxPlanes ? run.source : run.output;
    const PlaneView& plane = frame.planes[index % kMaxPlanes];
    picture.data[index] = plane.data;
    picture.pitches[index] = static_cast<int>(plane.pitch);
  }
  return picture;
}

// No two runs of a batch write the same frame, so their kernels need not wait for each other.
// Returns whether the next one may start at once.
bool run_alone(const Run& run, bool starts_at_once, CUstream stream) {
  const DevicePlan& plan = plan_of(run);
  const bool overlaps = plan.can_overlap() && run.source.on_device && run.output.on_device;
  overlaps ? plan.enqueue(run.source, run.output, {}, stream, starts_at_once)
           : plan.run(run.source, run.output, {}, stream);
  return overlaps;
}

}  // namespace

void run_grouped(const Gpu& gpu, std::span<const Run> runs, CUstream stream) {
  const ContextScope scope(gpu.context());
  std::bitset<kMaxRunsAtOnce> is_queued;
  GroupedParams params;
  bool follows_overlapped = false;
  for (size_t first = 0; first < runs.size(); ++first) {
    if (is_queued[first]) continue;
    const Run& leader = runs[first];
    if (form_of(leader) == nullptr) {
      follows_overlapped = run_alone(leader, follows_overlapped, stream);
      continue;
    }
    follows_overlapped = false;

    Launch launch = form_of(leader)->launch;
    LaunchShape& shape = launch.shape;
    shape.grid_y = 0;
    for (size_t index = first; index < runs.size(); ++index) {
      const GroupedForm* form = form_of(runs[index]);
      if (form == nullptr || form->launch.kernel != launch.kernel) continue;
      plan_of(runs[index]).tables().queue_wait(stream);
      params.pictures[shape.grid_y++] = picture_of(runs[index], *form);
      shape.grid_x = std::max(shape.grid_x, form->launch.shape.grid_x);
      shape.threads = std::max(shape.threads, form->launch.shape.threads);
      shape.shared_bytes = std::max(shape.shared_bytes, form->launch.shape.shared_bytes);
      is_queued[index] = true;
    }
    gpu.launch(launch, &params, stream);
  }
}

}  // namespace gs::cuda

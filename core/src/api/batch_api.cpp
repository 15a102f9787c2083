// Batches of pictures that have no plans of their own.
#include <vector>

#include "api/boundary.hpp"
#include "api/handles.hpp"

namespace gs {
namespace {

Options options_for(const gpuscale_convert_job& job, Options options) {
  if (job.crop_left != 0 || job.crop_top != 0 || job.crop_width != 0 || job.crop_height != 0) {
    if (!(job.crop_left >= 0 && job.crop_top >= 0 && job.crop_width >= 1 && job.crop_height >= 1)) {
      throw invalid_argument("invalid crop ", job.crop_width, "x", job.crop_height, "+",
                             job.crop_left, "+", job.crop_top,
                             ": expected sides of 1 or more, and a corner within the picture");
    }
    options.crop = {job.crop_width, job.crop_height, job.crop_left, job.crop_top};
  }
  if ((job.flip & ~(GPUSCALE_FLIP_HORIZONTAL | GPUSCALE_FLIP_VERTICAL)) != 0)
    throw invalid_argument("unknown flip ", job.flip);
  options.flip.horizontal ^= (job.flip & GPUSCALE_FLIP_HORIZONTAL) != 0;
  options.flip.vertical ^= (job.flip & GPUSCALE_FLIP_VERTICAL) != 0;
  return options;
}

// Checks jobs, and sorts them into those that the back end takes together and those that need
// plans.
class Batch {
 public:
  Batch(const gpuscale_device& device, const Options& options, size_t count, CUstream_st* stream)
      : device_(device),
        options_(options),
        stream_(stream),
        is_gpu_(device.backend->context() != nullptr),
        is_for_graph_(device.backend->is_capturing(stream)) {
    if (options.path == PathChoice::kTensor)
      throw unsupported("a batch with no plans cannot take the tensor path");
    if (options.path != PathChoice::kAuto && !is_gpu_)
      throw unsupported("the option path needs a GPU");
    together_.reserve(count);
  }

  void add(const gpuscale_convert_job& job) {
    const Image source = checked_image(job.source, "source");
    const Image output = checked_image(job.output, "output");
    BatchItem item{nullptr, make_recipe(source, output, options_for(job, options_)),
                   checked_frame(job.source_frame, PlaneShapes(source), "source"),
                   checked_frame(job.output_frame, PlaneShapes(output), "output")};
    const bool is_in_place = item.source.on_device == is_gpu_ && item.output.on_device == is_gpu_;
    if (!is_in_place && !is_gpu_)
      throw invalid_argument("the CPU back end cannot reach a frame in GPU memory");
    if (!is_in_place && is_for_graph_)
      throw unsupported("a job with a host frame waits, so it cannot be captured in a CUDA graph");
    refuse_dolby_vision(item.recipe);
    item.kind = kind_of(item.recipe);
    (item.kind != nullptr && is_in_place ? together_ : alone_).push_back(item);
  }

  void run() const {
    if (!together_.empty()) device_.backend->run_batch(together_, stream_);
    for (const BatchItem& item : alone_)
      convert(device_, {item.recipe, options_.path}, item.source, item.output, stream_);
  }

 private:
  const BatchKind* kind_of(const Recipe& recipe) {
    const Recipe specimen = specimen_of(recipe);
    if (specimens_.empty() || specimens_.back()->recipe != specimen) {
      try {
        specimens_.push_back(device_.plans.find(
            *device_.backend, {specimen, PathChoice::kAuto, true}, is_for_graph_));
      } catch (const Error& error) {
        // The same refusal, with the sizes of the picture and not of its specimen.
        if (error.status() == GPUSCALE_ERROR_UNSUPPORTED) make_plan(recipe);
        throw;
      }
    }
    return specimens_.back()->batch_kind.get();
  }

  const gpuscale_device& device_;
  const Options& options_;
  CUstream_st* stream_;
  bool is_gpu_;
  bool is_for_graph_;
  std::vector<std::shared_ptr<const ReadyPlan>> specimens_;  // they own the kinds
  std::vector<BatchItem> together_;
  std::vector<BatchItem> alone_;
};

}  // namespace
}  // namespace gs

gpuscale_status gpuscale_convert_batch(const gpuscale_device* device,
                                       const gpuscale_convert_job* jobs, size_t count,
                                       const gpuscale_options* options, CUstream_st* stream) {
  return gs::guarded([&] {
    gs::Batch batch(gs::required(device, "device"), gs::checked_options(options), count, stream);
    for (size_t index = 0; index < count; ++index) {
      try {
        batch.add(gs::read_sized(gs::element_at(jobs, index, "jobs"), "the job"));
      } catch (const gs::Error& error) {
        throw gs::Error(error.status(), gs::concat("job ", index, ": ", error.what()));
      }
    }
    batch.run();
  });
}

#include <algorithm>

#include "base/error.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/path.hpp"
#include "cuda/tensor_layout.hpp"

namespace gs::cuda {
namespace {

// What the two tensor kernels share on the host.
class TensorPath : public Runner {
 public:
  gpuscale_path path() const final { return GPUSCALE_PATH_TENSOR; }
  std::string text() const final { return text_; }

 protected:
  void prepare(const Gpu& gpu, const TensorLayout& layout, Precision precision, const void* fatbin,
               const std::string& kernel) {
    tables_ = layout.upload(precision, gpu.context());
    launch_ = {gpu.kernel(fatbin, kernel),
               static_cast<unsigned>(layout.blocks_across()),
               static_cast<unsigned>(layout.blocks_down()),
               kTensorThreads,
               static_cast<unsigned>(layout.shared_bytes()),
               gpu.kernels_can_start_early()};
    // Plans share the kernel, so it gets the limit and not this plan's need.
    check(driver().cuFuncSetAttribute(launch_.function,
                                      CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      size_of(gpu).shared_bytes),
          "allow a kernel its shared memory");
    text_ = concat("cuda tensor (", to_text(precision), "; ", kernel, ", ", launch_.blocks_across,
                   "x", launch_.blocks_down, " blocks, ", launch_.shared_bytes, " shared bytes)");
  }

  static GpuSize size_of(const Gpu& gpu) {
    return {gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)};
  }

  void launch(const void* params, CUstream stream) const { launch_(params, stream); }

 private:
  DeviceMemory tables_;
  Launch launch_;
  std::string text_;
};

std::string variant_name(const Plan& plan, Precision precision) {
  return concat(plan.source.format->sample.type == SampleType::kByte ? "byte" : "word",
                precision == Precision::kSplit ? "_split" : "");
}

// Whether each read goes, channel for channel, to the write with the same index and nowhere else.
bool keeps_planes_apart(const Pass& pass) {
  if (pass.read_count != pass.write_count) return false;
  int first_lane = 0;
  for (int index = 0; index < pass.read_count; ++index) {
    const Read& read = pass.reads[index];
    const PlaneShape& output = pass.writes[index].shape;
    if (read.plane != pass.writes[index].plane || output.channels > 2 ||
        read.shape.channels != output.channels || read.shape.sample.type != output.sample.type) {
      return false;
    }
    for (int channel = 0; channel < output.channels; ++channel) {
      if (pass.bias[first_lane + channel] != pass.bias[first_lane]) return false;
      for (int lane = 0; lane < kLanes; ++lane) {
        const float expected = lane == first_lane + channel ? read.mix[0][first_lane] : 0;
        if (read.mix[channel][lane] != expected) return false;
      }
    }
    first_lane += output.channels;
  }
  return true;
}

class PlanesPath final : public TensorPath {
 public:
  static bool serves(const Plan& plan, Precision precision) {
    const bool bytes = plan.source.format->sample.type == SampleType::kByte;
    return !(bytes && precision == Precision::kSplit) &&
           std::ranges::all_of(plan.passes, keeps_planes_apart);
  }

  PlanesPath(const Gpu& gpu, const Plan& plan, Precision precision) {
    if (plan.source.format->sample.type == SampleType::kWord) precision = Precision::kSplit;
    std::vector<TensorJob> jobs(plan.output.plane_count());
    for (const Pass& pass : plan.passes) {
      for (int index = 0, lane = 0; index < pass.read_count; ++index) {
        const Read& read = pass.reads[index];
        PlaneJob& job = params_.jobs[read.plane];
        job.source_shape = read.shape;
        job.output_shape = pass.writes[index].shape;
        job.gain = read.mix[0][lane];
        job.bias = pass.bias[lane];
        jobs[read.plane] = {
            {&read, 1}, kStripSamples / kGroup / read.shape.channels, &job.window, &job.place};
        lane += read.shape.channels;
      }
    }
    params_.job_count = static_cast<int>(jobs.size());
    const TensorLayout layout(plan, std::move(jobs), true, size_of(gpu));
    params_.block = layout.block();
    const int steps = layout.most_steps_along();
    prepare(gpu, layout, precision, gs_tensor_planes_kernels,
            concat("planes_", variant_name(plan, precision), "_",
                   steps <= kMaxResidentSteps ? steps : 0));
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    PlanesParams params = params_;
    for (int plane = 0; plane < params.job_count; ++plane) {
      params.jobs[plane].source = source.planes[plane];
      params.jobs[plane].output = output.planes[plane];
    }
    launch(&params, stream);
  }

 private:
  PlanesParams params_;
};

class PixelsPath final : public TensorPath {
 public:
  PixelsPath(const Gpu& gpu, const Plan& plan, Precision precision) {
    std::vector<TensorJob> jobs;
    for (const Pass& pass : plan.passes) {
      PassJob& job = params_.jobs[params_.job_count++];
      job.pass = pass;
      jobs.push_back({reads_of(pass), 1, job.windows, &job.place});
    }
    const TensorLayout layout(plan, std::move(jobs), false, size_of(gpu));
    params_.block = layout.block();
    prepare(gpu, layout, precision, gs_tensor_pixels_kernels,
            "pixels_" + variant_name(plan, precision));
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    PixelsParams params = params_;
    params.source = source;
    params.output = output;
    launch(&params, stream);
  }

 private:
  PixelsParams params_;
};

}  // namespace

std::unique_ptr<Runner> make_tensor_path(const Gpu& gpu, const Plan& plan) {
  if (!gpu.has_tensor_kernels()) {
    throw unsupported("the tensor path needs compute capability 8.0 or later");
  }
  const std::optional<Precision> precision = precision_for(plan);
  if (!precision) {
    throw unsupported("the tensor cores cannot keep the error bound for ", plan.source.format->name,
                      " with this kernel and ratio");
  }
  if (PlanesPath::serves(plan, *precision))
    return std::make_unique<PlanesPath>(gpu, plan, *precision);
  return std::make_unique<PixelsPath>(gpu, plan, *precision);
}

}  // namespace gs::cuda

#include "cuda/fatbins.hpp"
#include "cuda/tensor_launch.hpp"

namespace gs::cuda {
namespace {

constexpr KernelHabits kHabits{true, 8};

class PlanesLaunch final : public TensorLaunch {
 public:
  PlanesLaunch(TensorSetting& setting, const std::vector<const Pass*>& passes,
               Precision precision) {
    const SampleFormat& output = passes[0]->target.sample;
    if (output.type == SampleType::kWord) precision = Precision::kSplit;
    std::vector<TensorJob> jobs;
    for (const Pass* pass : passes) {
      for (int index = 0; index < pass->read_count; ++index) jobs.push_back(add_job(*pass, index));
    }
    const TensorLayout layout(setting.gpu, setting.stage, std::move(jobs), kHabits);
    layout.fill_in(setting.rounded, precision, setting.upload);
    for (int job = 0; job < params_.job_count; ++job)
      setting.upload.add(setting.stage.dither, params_.jobs[job].destination.dither);
    params_.row_groups = layout.row_groups();

    const int steps = layout.most_steps_along();
    const std::string kernel =
        concat("planes_", sample_name(passes[0]->reads[0].shape.sample), "_", sample_name(output),
               "_", steps <= kMaxResidentSteps ? steps : 0);
    set_launch(layout.launch_of(setting.gpu.kernel(gs_tensor_planes_kernels, kernel)), kernel,
               precision);
  }

  void run(const Frame& source, const Frame& output, Turn turn, CUstream stream) const override {
    PlanesParams params = params_;
    params.turn = turn;
    for (int job = 0; job < params.job_count; ++job) {
      params.jobs[job].window.source = source.planes[source_planes_[job]];
      params.jobs[job].destination.locate(targets_[job], output);
    }
    launch(&params, stream);
  }

 private:
  TensorJob add_job(const Pass& pass, int index) {
    const Read& read = pass.reads[index];
    const int at = params_.job_count++;
    source_planes_[at] = read.plane;
    targets_[at] = pass.target;
    targets_[at].lanes = read.shape.channels;
    targets_[at].planes[0] = pass.target.planes[index];

    PlaneJob& job = params_.jobs[at];
    job.destination.describe(pass);
    job.gain = read.mix[0][index];
    job.bias = pass.bias[index];
    return {
        &pass, {&read, 1}, kStripSamples / kGroup / read.shape.channels, &job.window, &job.place};
  }

  PlanesParams params_;
  int source_planes_[kMaxPlanes] = {};  // [job]
  Target targets_[kMaxPlanes];
};

// Whether the read goes, channel for channel and all alike, to the lanes from `first_lane` alone.
bool stays_apart(const Pass& pass, const Read& read, int first_lane) {
  for (int channel = 0; channel < read.shape.channels; ++channel) {
    if (pass.bias[first_lane + channel] != pass.bias[first_lane]) return false;
    for (int lane = 0; lane < kLanes; ++lane) {
      if (read.mix[channel][lane] != (lane == first_lane + channel ? read.mix[0][first_lane] : 0))
        return false;
    }
  }
  return true;
}

}  // namespace

bool planes_kernel_serves(const Stage& stage, const Pass& pass, Precision precision) {
  const Target& target = pass.target;
  if (stage.light || target.channels() > 2 || pass.read_count != target.plane_count()) return false;
  const bool has_variant = target.sample.type == SampleType::kByte
                               ? precision != Precision::kSplit
                               : target.sample.type == pass.reads[0].shape.sample.type;
  for (int index = 0; index < pass.read_count; ++index) {
    const Read& read = pass.reads[index];
    if (read.shape.channels != target.channels() || !stays_apart(pass, read, index)) return false;
  }
  return has_variant;
}

std::unique_ptr<TensorLaunch> make_planes_launch(TensorSetting& setting,
                                                 const std::vector<const Pass*>& passes,
                                                 Precision precision) {
  return std::make_unique<PlanesLaunch>(setting, passes, precision);
}

}  // namespace gs::cuda

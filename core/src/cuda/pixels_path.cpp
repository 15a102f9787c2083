#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/tensor_path.hpp"

namespace gs::cuda {
namespace {

constexpr double kLeastRounds = 2.5;

bool is_packed(const Stage& stage) { return stage.recipe.source.plane_shape(0).channels > 2; }

// What the kernels named "yuv" take for granted.
bool mixes_like_yuv(const Stage& stage, const Pass& pass) {
  const int lanes = stage.light ? kLanes - 1 : std::min(pass.target.lanes, kLanes - 1);
  const auto is_alike = [&](const float* values) {
    return std::count(values, values + lanes, values[0]) == lanes;
  };
  int chroma_channels = 0;
  for (const Read& read : reads_of(pass)) {
    const Layer& layer = stage.recipe.source.format->layers[read.plane];
    if (layer.has('U') || layer.has('V')) {
      chroma_channels += read.shape.channels;
    } else if (layer.channels != "Y" || !is_alike(read.mix[0])) {
      return false;
    }
    if (std::ranges::any_of(read.mix, [](const auto& mix) { return mix[kLanes - 1] != 0; }))
      return false;
  }
  return chroma_channels != 1 && is_alike(pass.bias);
}

bool only_enlarges_chroma(std::span<const BlockRead> reads) {
  return reads.size() > 1 && reads[0].read->plane == 0 && reads[0].banded->copies &&
         reads[1].x.steps == 1 && reads[1].y.steps == 1;
}

std::string kernel_for(const Stage& stage, std::span<const BlockRead> reads, Precision precision) {
  const SampleFormat& sample = stage.recipe.source.format->sample;
  const bool splits = precision == Precision::kSplit;
  const bool is_word = sample.type == SampleType::kWord;
  const char* light = stage.light ? "_light" : "";
  if (is_packed(stage)) return concat("pixels_packed", splits && !stage.light ? "_split" : light);

  const bool is_yuv = std::ranges::all_of(
      stage.passes, [&](const Pass& pass) { return mixes_like_yuv(stage, pass); });
  if (is_yuv && is_word && stage.light) return "pixels_hdr";
  if (is_yuv && !is_word && !splits && stage.passes.size() == 1)
    return only_enlarges_chroma(reads) ? "pixels_unscaled_byte" : "pixels_yuv_byte_one_pass";
  return concat(is_yuv && !splits ? "pixels_yuv_" : "pixels_planes_", sample_name(sample), light);
}

// Gives each of a pass's reads its place in the job. Their tables must be on the device by now.
void place_reads(std::span<const BlockRead> reads, const BlockLayout& layout, PassJob& job) {
  const auto take = [&](int first_channel) {
    const BlockRead& taken = reads.front();
    reads = reads.subspan(1);
    for (int channel = 0; channel < taken.read->shape.channels; ++channel)
      std::ranges::copy(taken.read->mix[channel], job.mix[first_channel + channel]);
    return *taken.banded;
  };
  const auto starts_with_two_planes = [&] {
    if (reads.size() < 2) return false;
    const Read& a = *reads[0].read;
    const Read& b = *reads[1].read;
    return a.shape.channels == 1 && b.shape.channels == 1 && a.x_axis == b.x_axis &&
           a.y_axis == b.y_axis && layout.have_like_windows(a, b);
  };
  // A pass that needs no luma starts with its chroma.
  if (!reads.empty() && reads[0].read->plane == 0 && reads[0].read->shape.channels != 2)
    job.first = take(0);
  if (starts_with_two_planes()) {
    job.pair = take(1);
    job.pair_gap = take(2).shared.offset - job.pair.shared.offset;
  } else if (!reads.empty() && reads[0].read->shape.channels == 2) {
    job.pair = take(1);
  }
  if (!reads.empty()) job.last = take(3);
  if (!reads.empty()) throw unsupported("the tensor cores cannot bring these planes together");
}

std::optional<GridSize> measure(const Stage& stage, std::span<const BlockRead> reads,
                                BlockShape shape) {
  int warps = 0;
  for (const Pass& pass : stage.passes) {
    if (shape.across % pass.step_x != 0 || shape.down % pass.step_y != 0) return std::nullopt;
    warps += shape.across / pass.step_x;
  }
  const BlockLayout layout(stage.passes[0], reads, shape);
  return GridSize{
      layout.blocks_across(), layout.blocks_down(),  layout.blocks_across() * layout.blocks_down(),
      warps * kWarpSize,      layout.shared_bytes(), kLeastRounds};
}

class PixelsPath final : public TensorPath {
 public:
  PixelsPath(const Gpu& gpu, TableSource tables) {
    const Stage& stage = tables.stage;
    BandedRead banded[kMaxPasses * kMaxReads];
    std::vector<BlockRead> reads;
    for (const Pass& pass : stage.passes) {
      tables.upload.add(stage.dither, add_job(pass).destination.dither);
      for (int index = 0; index < pass.read_count; ++index)
        reads.emplace_back(stage, pass, index, banded[reads.size()]);
    }

    tables.precision = std::max(tables.precision, Precision::kSplitWeights);
    const BlockLayout layout(
        stage.passes[0], reads,
        choose_launch(gpu, gs_tensor_pixels_kernels, kernel_for(stage, reads, tables.precision),
                      tables.precision,
                      [&](BlockShape shape) { return measure(stage, reads, shape); }));
    sources_ = layout.fill_in(tables, static_cast<int>(launch_.threads), params_.windows);
    tables_ = tables.upload.finish(gpu.context());

    plan_tour(gpu, layout);
    params_.light = stage.light.value_or(Light{});
    params_.window_count = static_cast<int>(sources_.size());
    for (size_t index = 0, first_read = 0; index < stage.passes.size(); ++index) {
      const Pass& pass = stage.passes[index];
      PassJob& job = params_.jobs[index];
      job.strips = layout.share_of(pass).across;
      job.row_groups = layout.share_of(pass).down;
      place_reads(std::span(reads).subspan(first_read, pass.read_count), layout, job);
      first_read += pass.read_count;
    }
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    PixelsParams params = params_;
    attach_windows(sources_, source, may_map_, params.windows);
    for (size_t index = 0; index < targets_.size(); ++index)
      params.jobs[index].destination.locate(targets_[index], output);
    (params.windows[0].is_mapped ? touring_launch_ : launch_)(&params, stream);
  }

 private:
  // Two buffers hide the wait for a block's windows, but are not worth fewer warps.
  void plan_tour(const Gpu& gpu, const BlockLayout& layout) {
    params_.blocks_across = layout.blocks_across();
    params_.blocks = layout.blocks_across() * layout.blocks_down();
    params_.across_inverse = ceil_div<uint64_t>(uint64_t{1} << 40, layout.blocks_across());
    params_.buffer_bytes = round_up<int>(launch_.shared_bytes, kWindowAlignment) - kWindowAlignment;
    launch_.blocks_across = params_.blocks;
    launch_.blocks_down = 1;

    touring_launch_ = launch_;
    const int64_t doubled = kWindowAlignment + kBuffers * params_.buffer_bytes;
    const int at_once = blocks_at_once(gpu, launch_.function, launch_.threads, doubled);
    if (at_once < params_.blocks &&
        at_once == blocks_at_once(gpu, launch_.function, launch_.threads, launch_.shared_bytes)) {
      touring_launch_.blocks_across = at_once;
      touring_launch_.shared_bytes = doubled;
    }
  }

  PassJob& add_job(const Pass& pass) {
    PassJob& job = params_.jobs[targets_.size()];
    targets_.push_back(pass.target);
    std::ranges::copy(pass.bias, job.bias);
    std::ranges::copy(pass.recodes, job.recodes);
    job.destination.describe(pass);
    return job;
  }

  Launch touring_launch_;
  PixelsParams params_;
  std::vector<WindowSource> sources_;  // [window]
  std::vector<Target> targets_;        // [job]
};

}  // namespace

std::unique_ptr<Runner> make_pixels_path(const Gpu& gpu, TableSource tables) {
  return std::make_unique<PixelsPath>(gpu, tables);
}

}  // namespace gs::cuda

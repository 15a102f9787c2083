// Plans a launch of the pixel kernel.
#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "cuda/tensor/pixels_choice.hpp"
#include "cuda/tensor/tensor_map.hpp"

namespace gs::cuda {
namespace {

void take_raw_luma(const SampleFormat& sample, PassJob& job) {
  const float unit = kRawUnit * (job.first.shortcut == Shortcut::kCopy ? 1 : kRawWeightScale);
  for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel) {
    job.bias[out_channel] = std::fma(-job.mix[0][out_channel], static_cast<float>(sample.centre()),
                                     job.bias[out_channel]);
    job.mix[0][out_channel] /= unit;
  }
}

// Makes R', G' and B' come out as the tables for SDR take them.
void mix_to_positions(PassJob& job) {
  for (int out_channel = 0; out_channel < kMaxChannels - 1; ++out_channel) {
    for (auto& mix : job.mix) mix[out_channel] *= kPositionRange;
    job.bias[out_channel] = std::fma(job.bias[out_channel], kPositionRange, kFirstPosition);
  }
}

// Gives each of a pass's reads its place in the job. The second of two planes that share their
// weights has none, and goes to `second_of_pair`.
void place_reads(std::span<TileRead> reads, const TileLayout& layout, PassJob& job,
                 BandedRead& second_of_pair) {
  const auto take = [&](int first_channel, BandedRead& place) {
    TileRead& taken = reads.front();
    reads = reads.subspan(1);
    taken.banded = &place;
    for (int channel = 0; channel < taken.read->shape.channels; ++channel)
      std::ranges::copy(taken.read->mix[channel], job.mix[first_channel + channel]);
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
    take(0, job.first);
  if (starts_with_two_planes()) {
    job.pair_gap = layout.offset_of(*reads[1].read) - layout.offset_of(*reads[0].read);
    take(1, job.pair);
    take(2, second_of_pair);
  } else if (!reads.empty() && reads[0].read->shape.channels == 2) {
    take(1, job.pair);
  }
  if (!reads.empty()) take(3, job.last);
  if (!reads.empty()) throw unsupported("the tensor cores cannot bring these planes together");
}

std::optional<Tiling> cut(const ResampleStage& stage, std::span<const TileRead> reads,
                          Precision precision, TileShape shape) {
  for (const Pass& pass : stage.passes) {
    if (shape.across % pass.step_x != 0 || shape.down % pass.step_y != 0) return std::nullopt;
  }
  const TileLayout layout(stage.passes[0], reads, shape);
  Tiling tiling{
      layout.tiles_across() * layout.tiles_down(), layout.buffer_bytes(), layout.fits_boxes(), {}};
  for (const Pass& pass : stage.passes) {
    int cost = stage.colour ? 800 : 150;
    for (const TileRead& read : reads)
      cost += read.pass == &pass ? read.mma_tile_cost(precision) : 0;
    tiling.passes.push_back({layout.share_of(pass), cost});
  }
  return tiling;
}

// Fitted on an H100.
Overheads overheads_of(const PixelsTraits& traits) {
  if (traits.source == PixelSource::kUnscaled420) return {.tile = 0, .task = 200, .tail = 4};
  if (traits.source == PixelSource::kShrunkYuv) return {.tile = 2400};
  // The tone map's numbers push the other parameters out of the constant cache.
  if (traits.colour >= ColourWork::kFromPq && traits.colour != ColourWork::kPqToSdrCodes)
    return {.tile = 960, .task = 300};
  return {};
}

class PixelsLaunch final : public TensorLaunch {
 public:
  PixelsLaunch(const TensorStage& work, const GpuProperties& gpu) {
    const ResampleStage& stage = work.stage;
    std::vector<TileRead> reads = tile_reads_of(stage);
    const KernelId kernel = choose_pixels_kernel(work, reads, gpu);
    const PixelsTraits& traits = kKernels[kernel].pixels;
    const bool is_from_pq = traits.colour >= ColourWork::kFromPq;
    for (TileRead& read : reads) read.is_raw = is_from_pq && read.read->plane == 0;

    const TableSource source{stage, work.rounded,
                             std::max(work.precision, Precision::kSplitWeights), tables_};
    const auto tiler = [&](TileShape shape) {
      std::optional<Tiling> tiling = cut(stage, reads, source.precision, shape);
      if (tiling) tiling->overheads = overheads_of(traits);
      return tiling;
    };
    const int curves_bytes = is_from_pq ? add_curves(traits.colour, stage, gpu) : 0;
    const TileLayout layout(
        stage.passes[0], reads,
        plan_schedule(source, gpu, kernel, curves_bytes, tiler, params_.schedule));
    params_.tiles_across = Divisor(layout.tiles_across());

    std::span<TileRead> unplaced = reads;
    for (const Pass& pass : stage.passes) {
      PassJob& job = add_job(pass, layout.share_of(pass));
      place_reads(unplaced.first(pass.read_count), layout, job, unused_read_);
      unplaced = unplaced.subspan(pass.read_count);
    }
    for (const TileRead& read : reads) {
      const bool takes_one_step =
          traits.source == PixelSource::kUnscaledYuv && read.read->plane != 0;
      read.banded->shortcut = takes_one_step ? Shortcut::kOneStep : shortcut_for(stage, read);
      if (read.is_raw)
        take_raw_luma(read.read->shape.sample, params_.jobs[read.pass - stage.passes.data()]);
    }
    const bool halves = traits.makes_luma_and_chroma() && halves_420(stage, reads);
    for (PassJob& job : params_.jobs) {
      if (traits.colour == ColourWork::kPqToSdrCodes) mix_to_positions(job);
      job.only_enlarges_chroma = job.first.shortcut == Shortcut::kCopy &&
                                 job.pair.shortcut == Shortcut::kOneStep && job.pair_gap == 0;
      job.halves = halves;
    }
    traits.makes_luma_and_chroma() ? add_biases(stage.dither) : add_dither(stage.dither);
    params_.window_count = layout.fill_in(source, copying_threads(), params_.windows);
    add_colour_ops(stage.colour, tables_, params_.colour);
    reserve_grouped_params(params_);
  }

  void place_tables(std::byte* staging, CUdeviceptr on_device) override {
    place_tables_and_params(params_, staging, on_device);
  }

  void enqueue(const Gpu& gpu, const StageArguments& arguments, CUstream stream) const override {
    PixelsParams params = params_;
    params.attach(arguments.source, arguments.output);
    params.schedule.starts_at_once = arguments.starts_at_once;
    replace_colour_ops(params.colour, arguments.colour);
    for (Window& window : std::span(params.windows).first(params.window_count))
      params.schedule.uses_tma = params.schedule.uses_tma && encode_tensor_map(window);
    launch(gpu, params, stream);
  }

 private:
  // Returns the bytes of shared memory that the curves' lines take.
  int add_curves(ColourWork work, const ResampleStage& stage, const GpuProperties& gpu) {
    const bool has_copies = work >= ColourWork::kPqToSdr && has_room_for_line_copies(gpu);
    const int segments = has_copies ? kCoarsePqSegments : kFinePqSegments;
    const std::vector<Line> lines = work == ColourWork::kPqToSdrCodes
                                        ? sdr_lines(*stage.colour->final_tone_map())
                                        : pq_lines(segments);
    LineTable& table = params_.curves;
    table.count = static_cast<int>(lines.size());
    table.stride = has_copies ? kStrideOfCopies : sizeof(Line);
    table.segments = static_cast<float>(segments);
    tables_.add(lines, table.lines);
    return static_cast<int>(table.count * table.stride);
  }

  void add_dither(std::span<const float> pattern) {
    const auto table = tables_.add(pattern);
    for (PassJob& job : params_.jobs) tables_.link(table, job.destination.dither);
  }

  void add_biases(std::span<const float> dither) {
    const float of_luma = params_.jobs[0].recodes[0].bias;
    std::vector<float> biases(size_t{kDitherSide} * kDitherSide, of_luma);
    std::ranges::transform(dither, biases.begin(), [=](float offset) { return of_luma + offset; });
    tables_.add(biases, params_.biases);
    for (Recode& recode : params_.jobs[1].recodes) recode.bias -= of_luma;
  }

  PassJob& add_job(const Pass& pass, TileShape share) {
    PassJob& job = params_.jobs[params_.job_count++];
    job.strips = share.across;
    job.row_groups = share.down;
    job.target = pass.target;
    std::ranges::copy(pass.bias, job.bias);
    std::ranges::copy(pass.recodes, job.recodes);
    job.destination.describe(pass);
    return job;
  }

  PixelsParams params_;
  BandedRead unused_read_;
};

}  // namespace

std::unique_ptr<TensorLaunch> plan_pixels_launch(const TensorStage& work,
                                                 const GpuProperties& gpu) {
  for (const Pass& pass : work.stage.passes) {
    if (std::ranges::any_of(reads_of(pass),
                            [](const Read& read) { return read.weighting.is_on(); }))
      throw unsupported("the tensor cores weight by alpha only four bytes that keep their order");
  }
  return std::make_unique<PixelsLaunch>(work, gpu);
}

}  // namespace gs::cuda

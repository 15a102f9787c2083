#include "cuda/tensor/pixels_choice.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "cuda/tensor/half.hpp"

namespace gs::cuda {
namespace {

bool is_packed(const ResampleStage& stage) {
  return stage.recipe.source.plane_shape(0).channels > 2;
}

// What the kernels named "yuv" take for granted.
bool mixes_like_yuv(const ResampleStage& stage, const Pass& pass) {
  const int channels =
      stage.colour ? kMaxChannels - 1 : std::min(pass.target.channels, kMaxChannels - 1);
  const auto is_alike = [&](const float* values) {
    return std::count(values, values + channels, values[0]) == channels;
  };
  int chroma_channels = 0;
  for (const Read& read : reads_of(pass)) {
    const Layer& layer = stage.recipe.source.format->layers[read.plane];
    if (layer.has('U') || layer.has('V')) {
      chroma_channels += read.shape.channels;
    } else if (layer.channels != "Y" || !is_alike(read.mix[0])) {
      return false;
    }
    if (std::ranges::any_of(read.mix, [](const auto& mix) { return mix[kMaxChannels - 1] != 0; }))
      return false;
  }
  return chroma_channels != 1 && is_alike(pass.bias);
}

// Whether output i is the sample i places after the first.
bool counts_up(const Axis& axis) {
  return axis.taps == 1 && std::ranges::adjacent_find(axis.first, [](int a, int b) {
                             return b != a + 1;
                           }) == axis.first.end();
}

bool only_enlarges_chroma(const ResampleStage& stage, std::span<const TileRead> reads) {
  return reads.size() > 1 && reads[0].read->plane == 0 &&
         shortcut_for(stage, reads[0]) == Shortcut::kCopy && reads[1].x.steps == 1 &&
         reads[1].y.steps == 1;
}

bool takes_halving_steps(const TileRead& read) {
  return read.x.steps == kHalvingSteps && read.y.steps == kHalvingSteps;
}

// What luma_and_chroma.cuh takes for granted.
bool makes_luma_and_chroma(const ResampleStage& stage, std::span<const TileRead> reads) {
  const auto written = [](const Pass& pass) { return pass.target.channels; };
  const auto read = [](const TileRead& each) { return each.read->shape.channels; };
  if (!stage.recipe.measures() ||
      !std::ranges::equal(stage.passes, std::array{1, 2}, {}, written) ||
      !std::ranges::equal(reads, std::array{1, 2, 1, 2}, {}, read))
    return false;
  const Recode& y = stage.passes[0].recodes[0];
  const Recode& u = stage.passes[1].recodes[0];
  const Recode& v = stage.passes[1].recodes[1];
  return y.alpha == 0 && u.alpha == 0 && v.alpha == 0 && u.grey == 0 && v.grey == 0 &&
         u.bias == v.bias;
}

// For a stage that makes_luma_and_chroma(): whether it is from 4:2:0 to 4:2:0 of the same size.
bool keeps_420(const ResampleStage& stage, std::span<const TileRead> reads) {
  return shortcut_for(stage, reads[0]) == Shortcut::kCopy &&
         shortcut_for(stage, reads[1]) == Shortcut::kOneStep && takes_halving_steps(reads[2]) &&
         shortcut_for(stage, reads[3]) == Shortcut::kCopy;
}

// What the kernels for PQ take for granted, beyond mixes_like_yuv(). They scale their weights up.
bool suits_pq_kernel(const TensorStage& work) {
  const Image& source = work.stage.recipe.source;
  const auto& layers = source.format->layers;
  return source.tags.transfer == GPUSCALE_TRANSFER_PQ && work.stage.recipe.converts_colour &&
         (source.dolby_vision || !is_nonlinear(source.tags.matrix)) && layers.size() > 1 &&
         layers[1].channels.starts_with('U') &&
         std::ranges::all_of(work.rounded, [](const HalfAxis& axis) {
           return axis.gain * kRawWeightScale < kLargestHalf;
         });
}

bool can_read(PixelSource source, const TensorStage& work, std::span<const TileRead> reads) {
  const ResampleStage& stage = work.stage;
  if (is_packed(stage)) return source == PixelSource::kPacked;
  // Only the two sources that take any mix have the code to limit ringing.
  const bool is_yuv =
      !limits_ringing(reads) && std::ranges::all_of(stage.passes, [&](const Pass& pass) {
        return mixes_like_yuv(stage, pass);
      });
  switch (source) {
    case PixelSource::kUnscaled420:
      return is_yuv && suits_pq_kernel(work) && makes_luma_and_chroma(stage, reads) &&
             keeps_420(stage, reads);
    case PixelSource::kShrunkYuv:
      return is_yuv && suits_pq_kernel(work) && makes_luma_and_chroma(stage, reads) &&
             shrinking_of(stage) > 1;
    case PixelSource::kYuvToRgb:
      return is_yuv && suits_pq_kernel(work);
    case PixelSource::kUnscaledYuv:
      return is_yuv && only_enlarges_chroma(stage, reads);
    case PixelSource::kYuv:
      return is_yuv;
    default:
      return source == PixelSource::kPlanes;
  }
}

// A picture that shrinks needs the tables' room for its windows, and deeper codes need finer lines.
// The tensor path takes those where it only copies samples.
bool suits_sdr_tables(const ResampleStage& stage, const ToneMap& tone, const GpuProperties& gpu) {
  constexpr int kMostBits = 10;
  const SampleFormat& sample = stage.recipe.output.format->sample;
  return has_room_for_line_copies(gpu) && shrinking_of(stage) <= 1 && !sample.is_float() &&
         sample.depth <= kMostBits && suits_sdr_lines(tone);
}

bool can_run(ColourWork work, const ResampleStage& stage, const GpuProperties& gpu) {
  if (!stage.colour) return work == ColourWork::kNone;
  if (work < ColourWork::kFromPq) return work == ColourWork::kAny;
  if (reshapes(work) != stage.recipe.source.dolby_vision) return false;
  if (work < ColourWork::kPqToSdr) return true;
  const ToneMap* tone = stage.colour->final_tone_map();
  return tone != nullptr && suits_coarse_pq_lines(*tone) &&
         (work != ColourWork::kPqToSdrCodes || suits_sdr_tables(stage, *tone, gpu));
}

}  // namespace

Shortcut shortcut_for(const ResampleStage& stage, const TileRead& read) {
  const Axis& x_axis = stage.axes[read.read->x_axis];
  if (!counts_up(stage.axes[read.read->y_axis]) || read.read->antiring > 0)
    return read.x.steps == 1 && read.y.steps == 1 ? Shortcut::kOneStep : Shortcut::kNone;
  return counts_up(x_axis) && x_axis.first[0] % kQuad == 0 ? Shortcut::kCopy : Shortcut::kAlongOnly;
}

bool halves_420(const ResampleStage& stage, std::span<const TileRead> reads) {
  return takes_halving_steps(reads[0]) && shortcut_for(stage, reads[1]) == Shortcut::kAlongOnly &&
         takes_halving_steps(reads[3]);
}

KernelId choose_pixels_kernel(const TensorStage& work, std::span<const TileRead> reads,
                              const GpuProperties& gpu) {
  const ResampleStage& stage = work.stage;
  const auto kernel = find_kernel(KernelFamily::kPixels, [&](const KernelVariant& variant) {
    return variant.sample == stage.recipe.source.format->sample.type &&
           variant.precision >= work.precision && can_run(variant.pixels.colour, stage, gpu) &&
           variant.pixels.passes >= std::ssize(stage.passes) &&
           can_read(variant.pixels.source, work, reads);
  });
  if (!kernel) throw unsupported("the tensor cores have no kernel for this source");
  return *kernel;
}

}  // namespace gs::cuda

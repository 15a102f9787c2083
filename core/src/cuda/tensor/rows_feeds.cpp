#include "cuda/tensor/rows_feeds.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "colour/one_pixel.hpp"
#include "colour/signal.hpp"
#include "cuda/tensor/half.hpp"

namespace gs::cuda {
namespace {

bool is_used(const float (&mix)[kMaxChannels]) {
  return std::ranges::any_of(mix, [](float gain) { return gain != 0; });
}

FeedUse use_of(const ResampleStage& stage, const Pass& pass, const Read& read, int step_samples) {
  return {&pass, &read, outline_band(stage.axes[read.x_axis], step_samples),
          outline_band(stage.axes[read.y_axis], kGroup)};
}

PlannedFeed stored_feed(const ResampleStage& stage, const Pass& pass, const Read& read,
                        int along_terms) {
  const int channels = read.shape.channels;
  if (read.weighting.is_on() && channels != kMaxChannels)
    throw unsupported("the tensor cores weight by alpha only pixels of four bytes");
  PlannedFeed feed;
  feed.params.channels = channels;
  feed.params.alpha = read.weighting.channel;
  feed.params.along_terms = read.weighting.is_on() ? 2 : along_terms;
  feed.reads = {{&read}};
  feed.quads_at_once = quads_at_once(read.shape.pixel_bytes());
  feed.step_cost = read.weighting.is_on() ? 130 : 4 + channels * (10 + 5 * feed.params.along_terms);

  FeedUse& use = feed.uses.emplace_back(use_of(stage, pass, read, feed.quads_at_once * kQuad));
  use.x.steps = round_up(use.x.steps, feed.quads_at_once);
  for (int channel = 0; channel < channels; ++channel)
    std::ranges::copy(read.mix[channel], use.gains[channel]);
  for (int out_channel = 0; read.weighting.is_on() && out_channel < kMaxChannels; ++out_channel) {
    float& gain = use.gains[read.weighting.channel][out_channel];
    use.bias[out_channel] = -gain * static_cast<float>(read.shape.sample.centre());
    gain /= kAlphaScale;
  }
  return feed;
}

Error cannot_decode() { return unsupported("the tensor cores cannot decode this source"); }

// Of a read's plane, in the picture that it reads.
const std::string& letters_of(const ResampleStage& stage, const Read& read) {
  return stage.recipe.source.format->layers[read.plane].channels;
}

// The channel of a source plane that is all there is to a channel of a decoding pass.
struct Origin {
  const Read* read = nullptr;
  int channel = 0;
  float gain = 0;
  float bias = 0;
};

Origin origin_of(const Pass& pass, int made_in) {
  for (const Read& read : reads_of(pass)) {
    for (int channel = 0; channel < read.shape.channels; ++channel) {
      const float gain = read.mix[channel][made_in];
      if (gain != 0) return {&read, channel, gain, pass.bias[made_in]};
    }
  }
  throw cannot_decode();
}

// A power of two that brings values of up to `largest` to the top of fp16's range.
void set_scale(const RoundedStage& work, double largest, Feed& feed) {
  const double gain = std::ranges::max(work.rounded, {}, &HalfAxis::gain).gain;
  feed.log2_of_scale =
      static_cast<float>(std::floor(std::log2(0.99 * kLargestHalf / gain / largest)));
  feed.scale = std::exp2(feed.log2_of_scale);
}

PlannedRead resampled_read(const ResampleStage& decoding, const Read& read) {
  return {&read, outline_band(decoding.axes[read.x_axis], kQuad),
          outline_band(decoding.axes[read.y_axis], 1)};
}

// The most that R', G' or B' can be.
float largest_signal(const RoundedStage& decoding) {
  const Pass& pass = decoding.stage.passes[0];
  double largest = 0;
  for (int channel = 0; channel < 3; ++channel) {
    double signal = std::abs(pass.bias[channel]);
    for (const Read& read : reads_of(pass)) {
      const double gain = decoding.rounded[read.x_axis].gain * decoding.rounded[read.y_axis].gain;
      for (const auto& mix : read.mix)
        signal += std::abs(mix[channel]) * gain * read.shape.sample.centre();
    }
    largest = std::max(largest, signal);
  }
  return static_cast<float>(largest);
}

// A feed of light, and the letter of the float picture that each of its channels stands for.
struct LightFeed {
  PlannedFeed feed;
  std::string letters;
};

LightFeed yuv_feed(const ResampleStage& decoding) {
  const Pass& pass = decoding.passes[0];
  const auto is_alike = [](const float* values) {
    return std::count(values, values + 3, values[0]) == 3;
  };
  if (!is_alike(pass.bias) || !is_alike(pass.reads[0].mix[0])) throw cannot_decode();
  LightFeed light{{}, "RGB"};
  Feed& params = light.feed.params;
  params.is_yuv = true;
  params.gains[0] = pass.reads[0].mix[0][0];
  params.bias[0] = pass.bias[0];
  light.feed.reads = {{&pass.reads[0]}};
  int chroma = 0;
  for (const Read& read : reads_of(pass).subspan(1)) {
    const PlannedRead& own = light.feed.reads.emplace_back(resampled_read(decoding, read));
    if (std::max(own.x.steps, own.y.steps) > kMostChromaSteps)
      throw unsupported("the tensor cores cannot decode chroma with this kernel");
    for (int channel = 0; channel < read.shape.channels; ++channel)
      std::copy_n(read.mix[channel], 3, params.chroma_gains[chroma++]);
  }
  light.feed.step_cost = 500;
  return light;
}

// Each channel is decoded by itself, so a packed pixel's keep their order.
LightFeed unmixed_feed(const ResampleStage& decoding, std::string letters) {
  const Pass& pass = decoding.passes[0];
  const auto origin = [&](char letter) { return origin_of(pass, component_of(letter)); };
  std::ranges::stable_sort(letters, {}, [&](char letter) { return origin(letter).channel; });
  if (pass.reads[0].shape.channels == 2) throw cannot_decode();
  LightFeed light{{}, letters};
  Feed& params = light.feed.params;
  params.first_channel = origin(letters[0]).channel;
  for (size_t channel = 0; channel < 3; ++channel) {
    const Origin own = origin(letters[channel % letters.size()]);
    params.gains[channel] = own.gain;
    params.bias[channel] = own.bias;
    if (light.feed.reads.empty() || light.feed.reads.back().read != own.read)
      light.feed.reads.push_back({own.read});
  }
  light.feed.step_cost = 330;
  return light;
}

void add_light_uses(const ResampleStage& stage, LightFeed& light) {
  PlannedFeed& feed = light.feed;
  feed.params.channels = static_cast<int>(light.letters.size());
  feed.groups_at_once = kLightGroups;
  for (const Pass& pass : stage.passes) {
    for (const Read& read : reads_of(pass)) {
      const size_t channel = light.letters.find(letters_of(stage, read));
      if (channel == std::string::npos) continue;
      if (feed.uses.empty() || feed.uses.back().pass != &pass)
        feed.uses.push_back(use_of(stage, pass, read, kGroup));
      std::ranges::transform(read.mix[0], feed.uses.back().gains[channel],
                             [&](float gain) { return gain / feed.params.scale; });
    }
  }
}

// All passes are one job, so that each pixel is decoded once.
RowsWork feed_light(const RoundedStage& decoding, const Encoding& eotf, const RoundedStage& work) {
  const ResampleStage& stage = work.stage;
  if (stage.recipe.least_alpha > 0)
    throw unsupported("the tensor cores cannot weight light by alpha");
  if (!keeps_bound_in_light(work, 1)) throw beyond_the_bound(stage);

  const Family family = decoding.stage.recipe.source.format->family();
  std::vector<LightFeed> lights{
      family == Family::kYuv ? yuv_feed(decoding.stage)
                             : unmixed_feed(decoding.stage, family == Family::kGray ? "Y" : "RGB")};
  if (eotf.curve == Curve::kHlg && lights[0].letters == "BGR")
    throw unsupported("the tensor cores decode HLG only in the order R, G, B");
  Feed& colours = lights[0].feed.params;
  colours.eotf = eotf;
  const float signal = largest_signal(decoding);
  std::array brightest{signal, signal, signal};
  OnePixel pixel{brightest};
  apply_eotf(eotf, pixel);
  set_scale(work, brightest[0], colours);
  // With less, fp16's smallest value could show in the darkest code of 10 bits.
  constexpr float kLeastScale = 1 << 9;
  if (colours.scale < kLeastScale)
    throw unsupported("fp16 cannot hold the range of this source's light");
  if (stage.recipe.source.format->has('X')) lights.push_back(unmixed_feed(decoding.stage, "X"));

  PlannedJob job;
  for (const Pass& pass : stage.passes) job.passes.push_back(&pass);
  for (LightFeed& light : lights) {
    add_light_uses(stage, light);
    job.feeds.push_back(std::move(light.feed));
  }
  return {
      kernel_named("rows_light"), keeps_bound_in_light(work, kMostClusterBlocks), {std::move(job)}};
}

PlannedRead alpha_read(const RoundedStage& decoding, const Read& read) {
  const Axis& x = decoding.stage.axes[read.x_axis];
  const Axis& y = decoding.stage.axes[read.y_axis];
  if (x.geometry.source_grid == x.geometry.output_grid &&
      y.geometry.source_grid == y.geometry.output_grid)
    return {&read};
  PlannedRead resampled = resampled_read(decoding.stage, read);
  if (resampled.x.steps > kMostAlphaSteps || decoding.rounded[read.x_axis].half_error > 0)
    throw unsupported("the tensor cores cannot bring alpha onto the grid of this chroma");
  resampled.x.steps = kMostAlphaSteps;
  resampled.along_terms = 1;
  return resampled;
}

// Alpha weights the centred codes, which become the float picture's values only afterwards.
PlannedFeed weighted_feed(const RoundedStage& decoding, const RoundedStage& work, const Pass& pass,
                          const Read& read) {
  const Pass& maker = decoding.stage.passes[read.plane];
  const auto alpha = static_cast<int>(letters_of(work.stage, read).find_first_of("AW"));
  const Origin of_alpha = origin_of(maker, alpha);
  PlannedFeed feed;
  Feed& params = feed.params;
  params.alpha = 0;
  params.gains[0] = of_alpha.gain;
  params.bias[0] = of_alpha.bias;
  params.least_alpha = static_cast<float>(work.stage.recipe.least_alpha);
  params.alpha_scale = static_cast<float>(of_alpha.read->shape.sample.centre());
  set_scale(work, params.alpha_scale, params);
  feed.reads = {alpha_read(decoding, *of_alpha.read)};

  FeedUse& use = feed.uses.emplace_back(use_of(work.stage, pass, read, kGroup));
  std::ranges::transform(read.mix[alpha], use.gains[0],
                         [&](float gain) { return gain / params.scale / params.alpha_scale; });
  for (int channel = 0; channel < read.shape.channels; ++channel) {
    if (channel == alpha || !is_used(read.mix[channel])) continue;
    const Origin origin = origin_of(maker, channel);
    for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel) {
      use.gains[feed.reads.size()][out_channel] =
          read.mix[channel][out_channel] * origin.gain * params.alpha_scale;
      use.bias[out_channel] += read.mix[channel][out_channel] * origin.bias;
    }
    feed.reads.push_back({origin.read});
  }
  params.channels = static_cast<int>(feed.reads.size());
  feed.groups_at_once = alpha_groups(params.channels);
  feed.step_cost = 40 + 70 * params.channels + 110 * feed.reads[0].y.steps;
  return feed;
}

RowsWork feed_by_alpha(const RoundedStage& decoding, const RoundedStage& work) {
  if (work.stage.colour)
    throw unsupported("the tensor cores cannot convert colours that an alpha plane weights");
  if (!keeps_bound_by_alpha(work, 1)) throw beyond_the_bound(work.stage);
  RowsWork rows{kernel_named("rows_alpha"), keeps_bound_by_alpha(work, kMostClusterBlocks), {}};
  // Chroma's tiles take the longest, so they start first.
  for (const Pass& pass : work.stage.passes | std::views::reverse) {
    PlannedJob& job = rows.jobs.emplace_back(PlannedJob{{&pass}, {}});
    for (const Read& read : reads_of(pass))
      job.feeds.push_back(weighted_feed(decoding, work, pass, read));
  }
  return rows;
}

}  // namespace

RowsWork feed_as_stored(const RoundedStage& work) {
  const ResampleStage& stage = work.stage;
  const int along_terms = keeps_bound_as_stored(work, 1, 1) ? 1 : 2;
  RowsWork rows{stage.colour ? kernel_named("rows_colour") : kernel_named("rows"),
                keeps_bound_as_stored(work, along_terms, kMostClusterBlocks),
                {}};
  for (const Pass& pass : stage.passes | std::views::reverse) {
    PlannedJob& job = rows.jobs.emplace_back(PlannedJob{{&pass}, {}});
    for (const Read& read : reads_of(pass))
      job.feeds.push_back(stored_feed(stage, pass, read, along_terms));
  }
  return rows;
}

RowsWork feed_decoded(const RoundedStage& decoding, const RoundedStage& work) {
  if (!decoding.stage.colour) return feed_by_alpha(decoding, work);
  const ColourOps ops = decoding.stage.colour->operations();
  if (ops.count != 2 || ops.at[0].kind != ColourOpKind::kEotf ||
      ops.at[1].kind != ColourOpKind::kInverseEotf)
    throw unsupported("the tensor cores decode light only by a transfer curve");
  return feed_light(decoding, ops.at[0].encoding, work);
}

}  // namespace gs::cuda

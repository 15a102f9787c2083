#include "subtitles/burner.hpp"

#include <string>
#include <utility>

#include "timing/slots.hpp"

namespace gpuscale::cli {
namespace {

Screen screen_of(int width, int height, AVRational pixel) {
  return {width, height, pixel.num > 0 && pixel.den > 0 ? av_q2d(pixel) : 1};
}

// As gpuscale_blend takes it.
const char* overlay_format(const char* under) {
  const gpuscale_format_info format = describe_format(under);
  const std::string depth = format.sample != GPUSCALE_SAMPLE_INTEGER ? "f32"
                            : format.depth > 8                       ? std::to_string(format.depth)
                                                                     : "";
  const char* family = format.family == GPUSCALE_FAMILY_RGB ? "gbrap" : "yuva444p";
  return Options().set("format", family + depth).value("format").word;
}

// Subtitles are made for SDR. In HDR their white is then SDR's, and not the brightest there is.
gpuscale_image describe_sheet(const AVFrame& sheet, const gpuscale_image& under) {
  const bool is_like_sdr = under.transfer != GPUSCALE_TRANSFER_PQ &&
                           under.transfer != GPUSCALE_TRANSFER_HLG &&
                           under.transfer != GPUSCALE_TRANSFER_LINEAR;
  gpuscale_image image = make_image("bgra", sheet.width, sheet.height);
  image.primaries = is_like_sdr ? under.primaries : GPUSCALE_PRIMARIES_BT709;
  image.transfer = is_like_sdr ? under.transfer : GPUSCALE_TRANSFER_BT709;
  return image;
}

}  // namespace

SubtitleBurner::SubtitleBurner(Input& input, const std::string& name, ThreadResources& resources,
                               Warn warn)
    : input_(input), resources_(resources), warn_(std::move(warn)), source_(input, name, warn_) {}

void SubtitleBurner::watch(const AVPacket& packet) {
  if (packet.stream_index == track()) source_.add(copy_of(packet));
}

void SubtitleBurner::add_layer(const AVFrame& frame) {
  const AVCodecParameters& video = *input_.video().parameters;
  const Screen output = screen_of(frame.width, frame.height, frame.sample_aspect_ratio);
  const Screen source =
      video.height > 0 ? screen_of(video.width, video.height, video.sample_aspect_ratio) : output;
  layers_.emplace_back().renderer =
      source_.is_text()
          ? make_text_renderer(source_.decoder(), input_.streams(), source, output, warn_)
          : make_picture_renderer(source, output);
}

void SubtitleBurner::show(const Overlay& overlay, const gpuscale_image& under, Layer& layer) {
  layer.place = overlay.sheet ? std::optional(overlay.place) : std::nullopt;
  if (!layer.place) return;
  const Device& device = resources_.device();
  layer.image = make_image(overlay_format(under.format), under.width, under.height);
  if (!layer.memory)
    layer.memory.emplace(device, GPUSCALE_MEMORY_DEVICE, layer.image, layer.pixels);
  layer.image.width = overlay.place.width;
  layer.image.height = overlay.place.height;
  layer.image.matrix = under.matrix;
  layer.image.range = under.range;
  layer.image.primaries = under.primaries;
  layer.image.transfer = under.transfer;
  device.convert(describe_sheet(*overlay.sheet, under), gpuscale_av_locate(overlay.sheet.get()),
                 layer.image, layer.pixels, {{"kernel", "bicubic"}}, resources_.stream());
}

void SubtitleBurner::burn(Moment& moment) {
  while (layers_.size() < moment.frames.size()) add_layer(*moment.frames[layers_.size()]);
  const int64_t time = start_of(moment.first());
  while (const std::optional<Cue> cue = source_.next(time)) {
    for (Layer& layer : layers_) layer.renderer->add(*cue);
  }
  for (size_t rung = 0; rung < layers_.size(); ++rung) {
    Layer& layer = layers_[rung];
    const AVFrame* frame = moment.frames[rung].get();
    const gpuscale_image under = with_assumed_tags(gpuscale_av_describe(frame));
    if (const std::optional<Overlay> overlay = layer.renderer->render(time))
      show(*overlay, under, layer);
    if (!layer.place) continue;
    resources_.device().blend(under, gpuscale_av_locate(frame), layer.image, layer.pixels,
                              layer.place->left, layer.place->top, resources_.stream());
  }
}

}  // namespace gpuscale::cli

#include "scale/output_options.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/layouts.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

// These types store no such tags: their standards fix them.
std::map<std::string, std::string> fixed_tags(const AVCodec& encoder) {
  if (encoder.id == AV_CODEC_ID_EXR) return {{"transfer", "linear"}};
  if (encoder.id != AV_CODEC_ID_MJPEG && encoder.id != AV_CODEC_ID_WEBP) return {};
  return {{"matrix", "bt601"},
          {"range", encoder.id == AV_CODEC_ID_MJPEG ? "full" : "limited"},
          {"chroma_loc", "center"}};
}

// For options that name a format.
bool takes_format(const Container& container, const Options& options) {
  const AVPixelFormat layout = av_get_pix_fmt(options.value("format").word);
  return std::ranges::count(encoder_layouts(container), layout) != 0;
}

void check_format(const Container& container, const Options& options) {
  if (takes_format(container, options)) return;
  std::string message = "this type of output cannot hold ";
  message.append(word_of(options, "format")).append(", only:");
  for (const AVPixelFormat layout : encoder_layouts(container)) {
    (message += ' ') += av_get_pix_fmt_name(layout);
  }
  throw UsageError(message);
}

// What people expect of the type, where that is not the nearest to the source.
AVPixelFormat usual_layout(const Container& container, const Options& options,
                           const gpuscale_image& source, AVPixelFormat layout) {
  if (container.is_jpeg()) return is_grey(layout) ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_YUV420P;
  if (!container.is_for_players()) return layout;
  // Few players show anything but 4:2:0, or H.264 of more than 8 bits.
  const AVCodecID codec = container.video_encoder().id;
  if (has_flag(layout, AV_PIX_FMT_FLAG_ALPHA) && codec == AV_CODEC_ID_VP9)
    return AV_PIX_FMT_YUVA420P;
  if (is_hdr(derive_output(source, options))) return AV_PIX_FMT_YUV420P10;
  const bool stays_deep = av_pix_fmt_desc_get(layout)->comp[0].depth > 8 && !is_rgb(layout) &&
                          codec != AV_CODEC_ID_H264 && !is_hdr(source) && !options.has("tonemap");
  return stays_deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
}

// A size that the user did not spell out gives way, so that the video can be 4:2:0.
void even_out_size(Options& options, const AVCodec& encoder, const gpuscale_image& source,
                   const Warn& warn) {
  const gpuscale_image output = derive_output(source, options);
  // A height of -2 asks for even rows, which each field then needs.
  const bool derives_fields = output.fields != GPUSCALE_FIELDS_PROGRESSIVE &&
                              options.value("size").numbers[1] < 0 && !fit_fixes_size(options);
  if (options.has("size") && word_of(options, "fit") != "inside" && !derives_fields) return;
  if (can_subsample(encoder, av_get_pix_fmt(output.format), output)) return;
  const int rows = output.fields == GPUSCALE_FIELDS_PROGRESSIVE ? 2 : 4;
  const int width = std::max(output.width / 2, 1) * 2;
  const int height = std::max(output.height / rows, 1) * rows;
  options.unset("factor").unset("fit").set_numbers("size", {1.0 * width, 1.0 * height});
  warn("scaling to " + std::to_string(width) + 'x' + std::to_string(height) +
       ", because few players show " + avcodec_get_name(encoder.id) + " with an odd side or field");
}

// The format that loses the least, among those that the encoder takes at the output's size.
void add_format(Options& options, const Container& container, const gpuscale_image& source,
                AVPixelFormat stream_layout, const Warn& warn) {
  const AVCodec& encoder = container.video_encoder();
  const AVPixelFormat wanted = usual_layout(container, options, source, stream_layout);
  std::vector<AVPixelFormat> layouts = encoder_layouts(container);
  // Few programs open a TIFF in YUV, and FFmpeg always marks one as limited range.
  if (encoder.id == AV_CODEC_ID_TIFF) {
    std::erase_if(layouts,
                  [](AVPixelFormat layout) { return !is_rgb(layout) && !is_grey(layout); });
  }
  const auto choose = [&] {
    const bool is_taken = std::ranges::count(layouts, wanted) != 0;
    const bool keep_alpha = has_flag(wanted, AV_PIX_FMT_FLAG_ALPHA);
    std::string format =
        av_get_pix_fmt_name(is_taken ? wanted : closest_layout(layouts, wanted, keep_alpha));
    options.set("format", format);
    return format;
  };
  const std::string first_choice = choose();
  even_out_size(options, encoder, source, warn);

  // The size follows the format, and may then rule that format out.
  const gpuscale_image output = derive_output(source, options);
  std::erase_if(layouts,
                [&](AVPixelFormat layout) { return !can_subsample(encoder, layout, output); });
  if (layouts.empty()) throw AvError("interlaced H.264 needs an even height");
  const std::string format = choose();
  if (format == first_choice) return;
  warn("writing " + format + ", which few players show, because " + avcodec_get_name(encoder.id) +
       " cannot subsample an odd side or field");
}

bool needs_hdr_tag(const gpuscale_image& picture) {
  if (picture.transfer != GPUSCALE_TRANSFER_LINEAR) return is_hdr(picture);
  return !has_flag(av_get_pix_fmt(picture.format), AV_PIX_FMT_FLAG_FLOAT);
}

void add_tone_mapping(Options& options, const Container& container, const gpuscale_image& source,
                      const Warn& warn) {
  constexpr float kSdrNits = 203;
  if (options.has("transfer")) return;
  if (const gpuscale_image kept = derive_output(source, options);
      !container.can_tag_hdr() && needs_hdr_tag(kept)) {
    if (is_hdr(kept) || kept.peak_nits > kSdrNits)
      warn("tone-mapping to SDR for this type of output; --transfer overrides that");
    if (!options.has("tonemap")) options.set("tonemap", "auto");
  }
  // A picture in linear light is no video, so its codes need not be a video's.
  if (container.is_picture() && options.has("tonemap") &&
      source.transfer == GPUSCALE_TRANSFER_LINEAR)
    options.set("transfer", "srgb");
}

}  // namespace

bool is_hdr(const gpuscale_image& picture) {
  return picture.transfer == GPUSCALE_TRANSFER_PQ || picture.transfer == GPUSCALE_TRANSFER_HLG;
}

void check_options_suit(const Container& container, const Options& options) {
  if (options.has("format")) check_format(container, options);
  for (const auto& [name, value] : fixed_tags(container.video_encoder())) {
    if (options.has(name) &&
        number_of(options, name) != number_of(Options().set(name, value), name)) {
      throw UsageError(
          std::string("this type of output always has ").append(flag_of(name)).append(' ' + value));
    }
  }
}

Container suit_encoder(const Container& container, const Options& options,
                       const gpuscale_image& source) {
  if (!is_hdr(derive_output(source, options))) return container;
  const Container for_hdr = container.for_hdr();
  return !options.has("format") || takes_format(for_hdr, options) ? for_hdr : container;
}

Options complete_options(const Container& container, Options options, const gpuscale_image& source,
                         AVPixelFormat stream_layout, const Warn& warn) {
  if (!options.has("format")) add_format(options, container, source, stream_layout, warn);
  for (const auto& [name, value] : fixed_tags(container.video_encoder())) options.set(name, value);
  add_tone_mapping(options, container, source, warn);
  return options;
}

}  // namespace gpuscale::cli

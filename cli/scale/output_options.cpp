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
std::map<std::string, std::string> fixed_tags(const Container& container, const Options& options) {
  const AVCodecID codec = container.codec();
  if (codec == AV_CODEC_ID_EXR) return {{"transfer", "linear"}};
  if (options.has("format") && is_rgb(av_get_pix_fmt(options.value("format").word))) return {};
  if (container.still() == &avif_type()) return {{"chroma_loc", "center"}};
  if (codec != AV_CODEC_ID_MJPEG && codec != AV_CODEC_ID_WEBP) return {};
  return {{"matrix", "bt601"},
          {"range", codec == AV_CODEC_ID_MJPEG ? "full" : "limited"},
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

bool is_neutral(const gpuscale_value& colour) {
  return colour.numbers[0] == colour.numbers[1] && colour.numbers[1] == colour.numbers[2];
}

// The source's layout, with the colour or the alpha that bars or a background bring.
AVPixelFormat with_surroundings(AVPixelFormat layout, const Options& options) {
  const bool has_bars = word_of(options, "fit") == "pad";
  const gpuscale_value bars = options.value("pad_color");
  const bool has_alpha = has_flag(layout, AV_PIX_FMT_FLAG_ALPHA);
  const bool needs_alpha = has_alpha || (has_bars && bars.numbers[3] < UINT8_MAX);
  if (is_grey(layout) && ((has_bars && !is_neutral(bars)) ||
                          (needs_alpha && !is_neutral(options.value("background"))))) {
    const bool is_deep = av_pix_fmt_desc_get(layout)->comp[0].depth > 8;
    return is_deep ? (needs_alpha ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48)
                   : (needs_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24);
  }
  return needs_alpha == has_alpha ? layout : closest_layout(writable_layouts(), layout, true);
}

// For WebP and AVIF, which lose nothing only in RGB. libwebp also makes an animation from that.
AVPixelFormat usual_web_layout(const Container& container, AVPixelFormat layout, bool is_hdr,
                               bool is_lossless) {
  const bool has_alpha = has_flag(layout, AV_PIX_FMT_FLAG_ALPHA);
  if (container.still() == &webp_type()) {
    if (is_lossless || container.is_animation())
      return has_alpha ? AV_PIX_FMT_BGRA : AV_PIX_FMT_BGR0;
    return has_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P;
  }
  const bool is_deep = is_hdr || av_pix_fmt_desc_get(layout)->comp[0].depth > 8;
  if (is_grey(layout) && !has_alpha)
    return is_deep ? (is_lossless ? AV_PIX_FMT_GRAY12 : AV_PIX_FMT_GRAY10) : AV_PIX_FMT_GRAY8;
  if (is_lossless)
    return is_deep ? (has_alpha ? AV_PIX_FMT_GBRAP12 : AV_PIX_FMT_GBRP12)
                   : (has_alpha ? AV_PIX_FMT_GBRAP : AV_PIX_FMT_GBRP);
  return is_deep ? (has_alpha ? AV_PIX_FMT_YUVA420P10 : AV_PIX_FMT_YUV420P10)
                 : (has_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P);
}

// What people expect of the type, where that is not the nearest to the source.
AVPixelFormat usual_layout(const Container& container, const Options& options,
                           const gpuscale_image& source, AVPixelFormat layout, bool is_lossless) {
  if (container.is_jpeg()) return is_grey(layout) ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_YUV420P;
  if (container.still() == &webp_type() || container.still() == &avif_type())
    return usual_web_layout(container, layout, is_hdr(derive_output(source, options)), is_lossless);
  if (!container.is_for_players()) return layout;
  // Few players show anything but 4:2:0, or H.264 of more than 8 bits.
  const AVCodecID codec = container.codec();
  if (has_flag(layout, AV_PIX_FMT_FLAG_ALPHA) && codec == AV_CODEC_ID_VP9)
    return AV_PIX_FMT_YUVA420P;
  if (is_hdr(derive_output(source, options))) return AV_PIX_FMT_YUV420P10;
  const bool stays_deep = av_pix_fmt_desc_get(layout)->comp[0].depth > 8 && !is_rgb(layout) &&
                          codec != AV_CODEC_ID_H264 && !is_hdr(source) && !options.has("tonemap");
  return stays_deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
}

// A size that the user did not spell out gives way, so that the video can be 4:2:0.
void even_out_size(Options& options, const Container& container, const gpuscale_image& source,
                   const Warn& warn) {
  const gpuscale_image output = derive_output(source, options);
  // A height of -2 asks for even rows, which each field then needs.
  const bool derives_fields = output.fields != GPUSCALE_FIELDS_PROGRESSIVE &&
                              options.value("size").numbers[1] < 0 && !fit_fixes_size(options);
  if (options.has("size") && !fit_derives_size(options) && !derives_fields) return;
  if (can_subsample(container, av_get_pix_fmt(output.format), output)) return;
  const int rows = output.fields == GPUSCALE_FIELDS_PROGRESSIVE ? 2 : 4;
  const int width = std::max(output.width / 2, 1) * 2;
  const int height = std::max(output.height / rows, 1) * rows;
  options.unset("factor").unset("fit").unset("enlarge").set_numbers("size",
                                                                    {1.0 * width, 1.0 * height});
  warn("scaling to " + std::to_string(width) + 'x' + std::to_string(height) +
       ", because few players show " + avcodec_get_name(container.codec()) +
       " with an odd side or field");
}

// The format that loses the least, among those that the encoder takes at the output's size.
void add_format(Options& options, const Container& container, const gpuscale_image& source,
                AVPixelFormat wanted, const Warn& warn) {
  const AVCodecID codec = container.codec();
  std::vector<AVPixelFormat> layouts = encoder_layouts(container);
  const auto choose = [&] {
    const bool is_taken = std::ranges::count(layouts, wanted) != 0;
    const bool keep_alpha = has_flag(wanted, AV_PIX_FMT_FLAG_ALPHA);
    std::string format =
        av_get_pix_fmt_name(is_taken ? wanted : closest_layout(layouts, wanted, keep_alpha));
    options.set("format", format);
    return format;
  };
  const std::string first_choice = choose();
  even_out_size(options, container, source, warn);

  // The size follows the format, and may then rule that format out.
  const gpuscale_image output = derive_output(source, options);
  std::erase_if(layouts,
                [&](AVPixelFormat layout) { return !can_subsample(container, layout, output); });
  if (layouts.empty()) {
    throw AvError(codec == AV_CODEC_ID_H264
                      ? "interlaced H.264 needs an even height"
                      : container.encoder_name() + std::string(" needs even sides"));
  }
  const std::string format = choose();
  if (format == first_choice) return;
  warn("writing " + format + ", which few players show, because " + avcodec_get_name(codec) +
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
  // A photograph or a picture in linear light is no video, so its codes need not be a video's.
  const int transfer = with_assumed_tags(source).transfer;
  const bool is_photograph = transfer == GPUSCALE_TRANSFER_SRGB || source.icc_profile != nullptr;
  if (container.is_picture() && options.has("tonemap") && !options.has("in_transfer") &&
      !is_hdr(source) && (is_photograph || transfer == GPUSCALE_TRANSFER_LINEAR))
    options.set("transfer", "srgb");
}

}  // namespace

bool is_hdr(const gpuscale_image& picture) {
  return picture.transfer == GPUSCALE_TRANSFER_PQ || picture.transfer == GPUSCALE_TRANSFER_HLG;
}

void check_options_suit(const Container& container, const Options& options) {
  if (options.has("format")) check_format(container, options);
  for (const auto& [name, value] : fixed_tags(container, options)) {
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
                         AVPixelFormat stream_layout, bool is_lossless, const Warn& warn) {
  if (!options.has("format")) {
    const AVPixelFormat layout = with_surroundings(stream_layout, options);
    add_format(options, container, source,
               usual_layout(container, options, source, layout, is_lossless), warn);
  }
  if (container.still() == &avif_type() && !options.has("range")) options.set("range", "full");
  for (const auto& [name, value] : fixed_tags(container, options)) options.set(name, value);
  add_tone_mapping(options, container, source, warn);
  return options;
}

}  // namespace gpuscale::cli

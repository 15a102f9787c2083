#include "output_options.hpp"

extern "C" {
#include "ffmpeg/scaler.h"
}

#include <algorithm>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "encoder_format.hpp"
#include "layouts.hpp"
#include "messages.hpp"

namespace gpuscale::cli {
namespace {

// These types store no such tags: their standards fix them.
TypedOptions fixed_tags(const AVCodec& encoder) {
  if (encoder.id == AV_CODEC_ID_EXR) return {{"transfer", "linear"}};
  if (encoder.id != AV_CODEC_ID_MJPEG && encoder.id != AV_CODEC_ID_WEBP) return {};
  return {{"matrix", "bt601"},
          {"range", encoder.id == AV_CODEC_ID_MJPEG ? "full" : "limited"},
          {"chroma_loc", "center"}};
}

// A value has several spellings, and only the core knows them.
bool mean_the_same(const std::string& name, const std::string& one, const std::string& other) {
  const gpuscale_image any = make_image("yuv420p", 2, 2);
  const gpuscale_image a = derive_output(any, Options{{name, one}});
  const gpuscale_image b = derive_output(any, Options{{name, other}});
  return a.matrix == b.matrix && a.range == b.range && a.chroma_loc == b.chroma_loc &&
         a.transfer == b.transfer;
}

void check_format(const AVCodec& encoder, const std::string& format) {
  const std::vector<AVPixelFormat> layouts = encoder_layouts(encoder);
  if (std::ranges::count(layouts, av_get_pix_fmt(format.c_str())) != 0) return;
  std::string message = "this type of output cannot hold " + format + ", only:";
  for (const AVPixelFormat layout : layouts) (message += ' ') += av_get_pix_fmt_name(layout);
  throw UsageError(message);
}

// The format that loses the least, among those that the encoder takes at the output's size.
// Returns whether that size ruled out the first choice.
bool add_format(TypedOptions& typed, const AVCodec& encoder, const gpuscale_image& source,
                AVPixelFormat wanted) {
  const bool keep_alpha = has_flag(wanted, AV_PIX_FMT_FLAG_ALPHA);
  // Few players show video in RGB or 4:4:4.
  if (is_rgb(wanted) && (encoder.id == AV_CODEC_ID_H264 || encoder.id == AV_CODEC_ID_VP9)) {
    wanted = keep_alpha ? AV_PIX_FMT_YUVA420P : AV_PIX_FMT_YUV420P;
  }

  std::vector<AVPixelFormat> layouts = encoder_layouts(encoder);
  // Few programs open a TIFF in YUV, and FFmpeg always marks one as limited range.
  if (encoder.id == AV_CODEC_ID_TIFF) {
    std::erase_if(layouts,
                  [](AVPixelFormat layout) { return !is_rgb(layout) && !is_grey(layout); });
  }
  const auto choose = [&] {
    const bool is_taken = std::ranges::count(layouts, wanted) != 0;
    typed["format"] =
        av_get_pix_fmt_name(is_taken ? wanted : closest_layout(layouts, wanted, keep_alpha));
  };
  choose();

  // The size follows the format, and may then rule that format out.
  const gpuscale_image output = derive_output(source, parse(typed));
  const std::string first_choice = typed["format"];
  std::erase_if(layouts,
                [&](AVPixelFormat layout) { return !can_subsample(encoder, layout, output); });
  if (layouts.empty()) throw AvError("interlaced H.264 needs an even height");
  choose();
  return typed["format"] != first_choice;
}

bool needs_hdr_tag(const gpuscale_image& picture) {
  if (picture.transfer == GPUSCALE_TRANSFER_LINEAR) {
    return !has_flag(av_get_pix_fmt(picture.format), AV_PIX_FMT_FLAG_FLOAT);
  }
  return picture.transfer == GPUSCALE_TRANSFER_PQ || picture.transfer == GPUSCALE_TRANSFER_HLG;
}

void add_tone_mapping(TypedOptions& typed, const Container& container,
                      const gpuscale_image& source) {
  if (typed.contains("transfer")) return;
  if (!container.can_tag_hdr() && needs_hdr_tag(derive_output(source, parse(typed)))) {
    print_warning("tone-mapping to SDR for this type of output; --transfer overrides that");
    typed.emplace("tonemap", "bt2390");
  }
  // Viewers take a picture for sRGB.
  if (container.is_picture() && typed.contains("tonemap")) typed["transfer"] = "srgb";
}

}  // namespace

void check_options_suit(const Container& container, const TypedOptions& typed) {
  if (typed.contains("format")) check_format(container.video_encoder(), typed.at("format"));
  for (const auto& [name, value] : fixed_tags(container.video_encoder())) {
    if (typed.contains(name) && !mean_the_same(name, typed.at(name), value)) {
      throw UsageError(
          std::string("this type of output always has ").append(flag_of(name)).append(' ' + value));
    }
  }
}

TypedOptions complete_options(const Container& container, TypedOptions typed, const AVFrame& first,
                              AVPixelFormat stream_layout) {
  const gpuscale_image source = gpuscale_av_describe(&first);
  if (!typed.contains("format")) {
    if (add_format(typed, container.video_encoder(), source, stream_layout)) {
      print_warning(
          "writing " + typed["format"] +
          ", which few players show, because H.264 cannot subsample an odd side or field");
    }
    if (has_transparency(first) &&
        !has_flag(av_get_pix_fmt(typed["format"].c_str()), AV_PIX_FMT_FLAG_ALPHA)) {
      print_warning("dropping the alpha channel");
    }
  }
  typed.merge(fixed_tags(container.video_encoder()));
  add_tone_mapping(typed, container, source);
  if (av_frame_get_side_data(&first, AV_FRAME_DATA_ICC_PROFILE) != nullptr &&
      !keeps_light(source, parse(typed))) {
    print_warning(GPUSCALE_AV_PROFILE_WARNING);
  }
  return typed;
}

bool only_converts_to_rgb(const Container& container, TypedOptions typed, const AVFrame& frame) {
  for (const char* name : {"in_matrix", "in_range", "in_chroma_loc"}) {
    if (typed.contains(name)) return false;
  }
  const gpuscale_image source = gpuscale_av_describe(&frame);
  if (!typed.contains("format")) {
    add_format(typed, container.video_encoder(), source, layout_of(frame));
  }
  const gpuscale_image output = derive_output(source, parse(typed));
  for (const char* name : {"size", "factor", "fit", "pad_color"}) typed.erase(name);
  const gpuscale_image unscaled = derive_output(source, parse(typed));
  return is_rgb(av_get_pix_fmt(output.format)) && output.width == unscaled.width &&
         output.height == unscaled.height;
}

}  // namespace gpuscale::cli

#include "base/layouts.hpp"

extern "C" {
#include "ffmpeg/tags.h"
}

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace gpuscale::cli {

AVPixelFormat layout_of(const AVFrame& frame) {
  return gpuscale_av_layout(frame.format, frame.hw_frames_ctx);
}

bool are_alike(const AVFrame& one, const AVFrame& other) {
  return one.width == other.width && one.height == other.height && one.format == other.format &&
         layout_of(one) == layout_of(other);
}

bool has_flag(AVPixelFormat layout, uint64_t flag) {
  return (av_pix_fmt_desc_get(layout)->flags & flag) != 0;
}

bool is_rgb(AVPixelFormat layout) {
  return has_flag(layout, AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

bool is_grey(AVPixelFormat layout) {
  return !is_rgb(layout) && av_pix_fmt_desc_get(layout)->nb_components < 3;
}

bool holds_ink(const AVFrame& frame) {
  constexpr size_t kSpaceOffset = 16;
  return av_dict_get(frame.metadata, GPUSCALE_AV_HOLDS_PROFILES_SPACE, nullptr, 0) != nullptr &&
         side_data_of(frame, AV_FRAME_DATA_ICC_PROFILE).find("CMYK") == kSpaceOffset;
}

bool has_transparency(const AVFrame& frame) {
  if (holds_ink(frame)) return false;
  if (frame.format != AV_PIX_FMT_PAL8) return has_flag(layout_of(frame), AV_PIX_FMT_FLAG_ALPHA);
  const std::span palette(reinterpret_cast<const uint32_t*>(frame.data[1]), AVPALETTE_COUNT);
  return std::ranges::any_of(palette, [](uint32_t argb) { return argb >> 24 != 0xff; });
}

const std::vector<AVPixelFormat>& writable_layouts() {
  static const std::vector<AVPixelFormat> all = [] {
    std::vector<AVPixelFormat> layouts;
    size_t position = 0;
    for (AVPixelFormat next;
         (next = gpuscale_av_next_output_format(&position)) != AV_PIX_FMT_NONE;) {
      layouts.push_back(next);
    }
    return layouts;
  }();
  return all;
}

AVPixelFormat closest_layout(std::span<const AVPixelFormat> candidates, AVPixelFormat layout,
                             bool keep_alpha) {
  std::vector<AVPixelFormat> list;
  std::ranges::copy_if(candidates, std::back_inserter(list), [&](AVPixelFormat candidate) {
    // The yuvj names would force full range on a source that lacks it.
    const bool implies_range = std::string_view(av_get_pix_fmt_name(candidate)).starts_with("yuvj");
    return !implies_range && (keep_alpha || !has_flag(candidate, AV_PIX_FMT_FLAG_ALPHA));
  });
  // FFmpeg would rather lose alpha than a few bits of depth.
  const auto lacks_alpha = [](AVPixelFormat candidate) {
    return !has_flag(candidate, AV_PIX_FMT_FLAG_ALPHA);
  };
  if (!std::ranges::all_of(list, lacks_alpha)) std::erase_if(list, lacks_alpha);
  list.push_back(AV_PIX_FMT_NONE);

  const AVPixelFormat closest =
      avcodec_find_best_pix_fmt_of_list(list.data(), layout, keep_alpha ? 1 : 0, nullptr);
  if (closest == AV_PIX_FMT_NONE) {
    throw AvError(std::string("no usable pixel format can hold ") + av_get_pix_fmt_name(layout));
  }
  return closest;
}

}  // namespace gpuscale::cli

#include "still/planes.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

constexpr int kAlphaPlane = 3;

template <class To, class From>
void rescale_row(const uint8_t* from, int from_depth, uint8_t* to, int to_depth, int width,
                 bool is_full_scale) {
  const uint64_t from_top = is_full_scale ? (1 << from_depth) - 1 : 1 << from_depth;
  const uint64_t to_top = is_full_scale ? (1 << to_depth) - 1 : 1 << to_depth;
  std::transform(reinterpret_cast<const From*>(from), reinterpret_cast<const From*>(from) + width,
                 reinterpret_cast<To*>(to), [&](From code) {
                   return static_cast<To>((code * to_top + from_top / 2) / from_top);
                 });
}

void copy_row(const DecodedPlane& plane, ptrdiff_t y, uint8_t* to, int depth, int width,
              bool is_full_scale) {
  const uint8_t* from = plane.data + y * plane.pitch;
  if (plane.data == nullptr) {  // grey's chroma
    if (depth > 8) std::fill_n(reinterpret_cast<uint16_t*>(to), width, 1 << (depth - 1));
    if (depth == 8) std::fill_n(to, width, 128);
  } else if (plane.depth == depth) {
    std::memcpy(to, from, static_cast<size_t>(width) * (depth > 8 ? 2 : 1));
  } else {
    const auto rescale = plane.depth > 8 ? rescale_row<uint16_t, uint16_t>
                         : depth > 8     ? rescale_row<uint16_t, uint8_t>
                                         : rescale_row<uint8_t, uint8_t>;
    rescale(from, plane.depth, to, depth, width, is_full_scale);
  }
}

}  // namespace

AVPixelFormat DecodedPlanes::layout() const {
  const bool has_alpha = planes[kAlphaPlane].data != nullptr;
  const char* chroma = chroma_shift_x == 0 ? "444p" : chroma_shift_y == 0 ? "422p" : "420p";
  std::string name =
      is_rgb ? (has_alpha ? "gbrap" : "gbrp") : std::string(has_alpha ? "yuva" : "yuv") + chroma;
  if (planes[1].data == nullptr && !has_alpha) name = "gray";
  const int depth = std::ranges::max(planes, {}, &DecodedPlane::depth).depth;
  if (depth <= 8) return av_get_pix_fmt(name.c_str());
  const AVPixelFormat exact = av_get_pix_fmt((name + std::to_string(depth)).c_str());
  if (exact != AV_PIX_FMT_NONE && gpuscale_av_supports(exact) != 0) return exact;
  return depth <= 16 ? av_get_pix_fmt((name + "16").c_str()) : AV_PIX_FMT_NONE;
}

void DecodedPlanes::copy_to(AVFrame& frame) const {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(layout_of(frame));
  for (int index = 0; index < layout.nb_components; ++index) {
    const bool is_chroma = !is_rgb && (index == 1 || index == 2);
    const int width = AV_CEIL_RSHIFT(frame.width, is_chroma ? layout.log2_chroma_w : 0);
    const int height = AV_CEIL_RSHIFT(frame.height, is_chroma ? layout.log2_chroma_h : 0);
    const bool is_full_scale =
        index == kAlphaPlane || (!is_chroma && frame.color_range == AVCOL_RANGE_JPEG);
    for (ptrdiff_t y = 0; y < height; ++y)
      copy_row(planes[index], y, frame.data[index] + y * frame.linesize[index],
               layout.comp[0].depth, width, is_full_scale);
  }
}

void attach_matrix(AVFrame& frame, int matrix) {
  if (is_rgb(layout_of(frame))) return;
  const bool is_known =
      matrix == AVCOL_SPC_BT709 || (matrix > AVCOL_SPC_RESERVED && matrix < AVCOL_SPC_NB);
  frame.colorspace = is_known ? static_cast<AVColorSpace>(matrix) : AVCOL_SPC_BT470BG;
}

}  // namespace gpuscale::cli

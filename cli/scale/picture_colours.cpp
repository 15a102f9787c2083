#include "scale/picture_colours.hpp"

#include <algorithm>
#include <array>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

bool is_videos(int transfer) {
  constexpr std::array kOfVideo = {
      AVCOL_TRC_BT709,      AVCOL_TRC_SMPTE170M, AVCOL_TRC_SMPTE240M, AVCOL_TRC_IEC61966_2_4,
      AVCOL_TRC_BT1361_ECG, AVCOL_TRC_BT2020_10, AVCOL_TRC_BT2020_12};
  return std::ranges::count(kOfVideo, transfer) != 0;
}

void ask_for_srgbs_primaries(Options& options) {
  if (!options.has("primaries")) options.set("primaries", "bt709");
}

}  // namespace

bool suit_viewers(Options& options, const Container& container, const gpuscale_image& source) {
  const gpuscale_image output = derive_output(source, options);
  if (output.icc_profile != nullptr) {
    if (!container.holds_profile()) ask_for_srgbs_primaries(options);
    return false;
  }
  if (!container.is_shown_as_a_picture() || options.has("transfer")) return false;

  // Browsers show a video's codes as sRGB's, and so they do those of a JPEG or a WebP that has no
  // profile. A PNG would be shown darker for saying that it has a video's.
  const int transfer = output.transfer != 0 ? output.transfer : with_assumed_tags(source).transfer;
  const bool is_of_video = is_videos(transfer) && !is_rgb(av_get_pix_fmt(source.format));
  const bool has_other_primaries =
      output.primaries != 0 && output.primaries != GPUSCALE_PRIMARIES_BT709;
  const bool is_hdr = transfer == GPUSCALE_TRANSFER_PQ || transfer == GPUSCALE_TRANSFER_HLG;
  if (has_other_primaries && !is_hdr && (is_of_video || !container.holds_profile()))
    ask_for_srgbs_primaries(options);
  if (!container.holds_profile() &&
      (transfer == AVCOL_TRC_GAMMA22 || transfer == AVCOL_TRC_GAMMA28))
    options.set("transfer", "srgb");
  return is_of_video;
}

}  // namespace gpuscale::cli

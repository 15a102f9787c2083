#include "still/png_chunks.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/stereo3d.h>
}

#include "still/description.hpp"

namespace gpuscale::cli {
namespace {

constexpr int kUnitsInANit = 10'000;

void put(std::string& chunk, int bytes, AVRational value, int units) {
  const int64_t number = value.den != 0 ? av_rescale(value.num, units, value.den) : 0;
  while (bytes-- > 0) chunk += static_cast<char>(number >> 8 * bytes);
}

template <class Data>
const Data* find(const AVFrame& frame, AVFrameSideDataType type) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, type);
  return data != nullptr ? reinterpret_cast<const Data*>(data->data) : nullptr;
}

void add_hdr_chunks(const AVFrame& frame, PngChunks& chunks) {
  constexpr int kUnitsOfChromaticity = 50'000;
  if (const auto* levels = find<AVContentLightMetadata>(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL)) {
    for (const unsigned nits : {levels->MaxCLL, levels->MaxFALL})
      put(chunks["cLLI"], 4, {static_cast<int>(nits), 1}, kUnitsInANit);
  }
  const auto* display =
      find<AVMasteringDisplayMetadata>(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
  if (display == nullptr || display->has_primaries == 0 || display->has_luminance == 0) return;
  for (const auto* colour : {display->display_primaries[0], display->display_primaries[1],
                             display->display_primaries[2], display->white_point}) {
    for (const AVRational part : std::span(colour, 2))
      put(chunks["mDCV"], 2, part, kUnitsOfChromaticity);
  }
  for (const AVRational nits : {display->max_luminance, display->min_luminance})
    put(chunks["mDCV"], 4, nits, kUnitsInANit);
}

}  // namespace

PngChunks png_chunks_for(const AVFrame& frame) {
  PngChunks chunks;
  const int primaries =
      frame.color_primaries != AVCOL_PRI_UNSPECIFIED ? frame.color_primaries : AVCOL_PRI_BT709;
  const int transfer =
      frame.color_trc != AVCOL_TRC_UNSPECIFIED ? frame.color_trc : AVCOL_TRC_IEC61966_2_1;
  if ((primaries != AVCOL_PRI_BT709 || transfer != AVCOL_TRC_IEC61966_2_1) &&
      av_frame_get_side_data(&frame, AV_FRAME_DATA_ICC_PROFILE) == nullptr) {
    chunks["cICP"] = {static_cast<char>(primaries), static_cast<char>(transfer), 0, 1};
    add_hdr_chunks(frame, chunks);
  }
  const auto* views = find<AVStereo3D>(frame, AV_FRAME_DATA_STEREO3D);
  if (views != nullptr && views->type == AV_STEREO3D_SIDEBYSIDE)
    chunks["sTER"] = std::string(1, (views->flags & AV_STEREO3D_FLAG_INVERT) != 0 ? 0 : 1);
  return chunks;
}

bool attach_png_chunks(AVFrame& frame, const PngChunks& chunks) {
  const auto chunk = [&](const char* type, size_t size) {
    const auto found = chunks.find(type);
    return found != chunks.end() && found->second.size() == size ? found->second.data() : nullptr;
  };
  if (const char* mode = chunk("sTER", 1)) {
    AVStereo3D& views = *allocated(av_stereo3d_create_side_data(&frame));
    views.type = AV_STEREO3D_SIDEBYSIDE;
    views.flags = *mode == 0 ? AV_STEREO3D_FLAG_INVERT : 0;
  }
  if (const char* nits = chunk("cLLI", 8))
    *allocated(av_content_light_metadata_create_side_data(&frame)) = {
        AV_RB32(nits) / kUnitsInANit, AV_RB32(nits + 4) / kUnitsInANit};
  const char* numbers = chunk("cICP", 4);
  if (numbers == nullptr || numbers[1] == AVCOL_TRC_UNSPECIFIED) return false;
  attach_colours(frame, numbers[0], numbers[1], "");
  return true;
}

}  // namespace gpuscale::cli

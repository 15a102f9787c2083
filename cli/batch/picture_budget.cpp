#include "batch/picture_budget.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>

namespace gpuscale::cli {

Footprint::Footprint(const AVCodecParameters& picture, const std::vector<Options>& rungs,
                     bool is_for_gpu, bool makes_jpegs) {
  const int64_t source_pixels = int64_t{picture.width} * picture.height;
  const gpuscale_image source = make_image("gray", picture.width, picture.height);
  int64_t output_pixels = 0;
  for (const Options& rung : rungs) {
    auto output = sized<gpuscale_image>();  // stays empty if the job is going to be refused
    gpuscale_derive_output(&source, rung.get(), &output);
    output_pixels += int64_t{output.width} * output.height;
  }

  const AVPixFmtDescriptor* layout =
      av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
  const int64_t pixel_bytes =
      layout != nullptr ? std::max(av_get_padded_bits_per_pixel(layout) / 4, 8) : 4;
  on_host = (source_pixels + output_pixels) * pixel_bytes;
  if (!is_for_gpu || picture.codec_id != AV_CODEC_ID_MJPEG) return;
  // The host then has only the files. What the decoder needs there has its own limits.
  on_host = source_pixels / 3 + (makes_jpegs ? output_pixels / 3 : output_pixels * pixel_bytes);
  on_device = (source_pixels + output_pixels) * 3;
}

}  // namespace gpuscale::cli

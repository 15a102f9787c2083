#pragma once

extern "C" {
#include <libswscale/swscale.h>
}

#include <span>

#include "av.hpp"

namespace gpuscale::cli {

// What a pixel's numbers mean.
struct PixelFormat {
  AVPixelFormat layout;
  AVColorSpace matrix;
  AVColorRange range;

  bool operator==(const PixelFormat&) const = default;
};

PixelFormat pixel_format_of(const AVFrame& frame);

bool is_rgb(AVPixelFormat layout);

// The candidate that loses the least of `layout`.
AVPixelFormat closest_layout(std::span<const AVPixelFormat> candidates, AVPixelFormat layout);

// `source` moved to `layout`. The tags stay, unless it moves between RGB and YUV.
PixelFormat with_layout(const PixelFormat& source, AVPixelFormat layout);

// Changes the format of software frames with libswscale, and never their size.
class Converter {
 public:
  Converter();

  // A frame that has the format already comes back as it is.
  Frame convert(Frame source, const PixelFormat& format);

 private:
  Owned<SwsContext, sws_free_context> context_;
};

}  // namespace gpuscale::cli

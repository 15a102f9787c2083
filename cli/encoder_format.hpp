#pragma once

#include "av.hpp"
#include "converter.hpp"

namespace gpuscale::cli {

// The format in which `encoder` should get frames like `frame`. `stream_layout` is what software
// decodes the input to, so that a file comes out the same whether or not NVDEC decoded it.
PixelFormat choose_encoder_format(const AVCodec& encoder, const AVFrame& frame,
                                  AVPixelFormat stream_layout);

}  // namespace gpuscale::cli

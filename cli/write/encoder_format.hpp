// The pixel formats that an encoder takes and the core writes.
#pragma once

#include <vector>

#include "base/av.hpp"
#include "write/container.hpp"

namespace gpuscale::cli {

// The encoder's formats by the core's names, so little-endian. Empty if the encoder could not keep
// colour.
std::vector<AVPixelFormat> encoder_layouts(const Container& container);

// A format of encoder_layouts() as the encoder takes it, which may be big-endian.
AVPixelFormat in_encoder_byte_order(const AVCodec& encoder, AVPixelFormat layout);

// Whether the encoder can subsample a picture of this size and format.
bool can_subsample(const Container& container, AVPixelFormat layout, const gpuscale_image& picture);

bool takes_premultiplied(const Container& container);

}  // namespace gpuscale::cli

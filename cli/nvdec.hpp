// What NVDEC can be trusted with.
#pragma once

#include <gpuscale/gpuscale.hpp>

#include "av.hpp"

namespace gpuscale::cli {

// An FFmpeg device in the context of `device`, which must outlive it; null on the CPU.
Buffer make_cuda_device(const Device& device);

// The decoder that drives NVDEC for this codec, or null.
const AVCodec* find_nvdec_decoder(AVCodecID codec);

// Whether NVDEC would hand over the whole picture, in a format that we scale. For get_format().
bool nvdec_keeps_picture(AVCodecContext& decoder);

}  // namespace gpuscale::cli

#pragma once

#include <libavcodec/avcodec.h>

// FFmpeg's usual encoder for the codec, but one that opens without FFmpeg's global lock, which is
// held while NVENC is set up. The caller must keep two from opening at once.
const AVCodec* unlocked_encoder(enum AVCodecID codec);

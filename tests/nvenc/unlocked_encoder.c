#include "nvenc/unlocked_encoder.h"

#include "libavcodec/codec_internal.h"

const AVCodec* unlocked_encoder(enum AVCodecID codec) {
  static FFCodec copies[3];
  FFCodec* copy = &copies[codec == AV_CODEC_ID_H264 ? 0 : codec == AV_CODEC_ID_HEVC ? 1 : 2];
  if (!copy->p.name) {
    *copy = *ffcodec(avcodec_find_encoder(codec));
    copy->caps_internal &= ~FF_CODEC_CAP_NOT_INIT_THREADSAFE;
  }
  return &copy->p;
}

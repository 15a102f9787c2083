// SPDX-License-Identifier: MIT
#include "rpu_bars.h"

#include <libavutil/crc.h>
#include <libavutil/error.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>

// The block has a fixed form: its length, its level, and four offsets. So it can be found without
// parsing all that comes before. These are its last 64 bits, as the first three are zeros.
static uint64_t bits_of(const AVDOVIDmLevel5* bars) {
  enum { kLengthAndLevel = 0x805, kOffsetBits = 13 };
  const uint16_t offsets[] = {bars->left_offset, bars->right_offset, bars->top_offset,
                              bars->bottom_offset};
  uint64_t bits = kLengthAndLevel;
  for (int i = 0; i < 4; ++i) bits = bits << kOffsetBits | offsets[i];
  return bits;
}

static void replace_bits(uint8_t* bytes, size_t size, uint64_t old, uint64_t changed) {
  uint64_t window = 0;
  for (size_t bit = 0; bit < 8 * size; ++bit) {
    window = window << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
    if (window != old) continue;
    for (uint64_t flips = old ^ changed; flips; flips >>= 1, --bit)
      bytes[bit / 8] ^= (flips & 1) << (7 - bit % 8);
    return;
  }
}

// A NAL unit has a 3 after any two zeros that could pass for a start code.
static size_t unescape(const uint8_t* from, size_t size, uint8_t* to) {
  size_t written = 0;
  for (size_t i = 0; i < size; ++i) {
    if (i < 2 || from[i] != 3 || from[i - 1] || from[i - 2]) to[written++] = from[i];
  }
  return written;
}

static size_t escape(const uint8_t* from, size_t size, uint8_t* to) {
  size_t written = 0;
  for (size_t i = 0; i < size; ++i) {
    if (written >= 2 && from[i] <= 3 && !to[written - 1] && !to[written - 2]) to[written++] = 3;
    to[written++] = from[i];
  }
  return written;
}

int gpuscale_av_replace_rpu_bars(AVFrame* frame, const AVDOVIDmLevel5* old,
                                 const AVDOVIDmLevel5* bars) {
  enum { kEndBytes = 5 };  // a checksum of all but the first byte, and a mark
  const AVFrameSideData* coded = av_frame_get_side_data(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER);
  if (!coded) return 0;
  uint8_t* plain = av_malloc(coded->size + 1);
  if (!plain) return AVERROR(ENOMEM);
  size_t size = unescape(coded->data, coded->size, plain);
  while (size > 0 && !plain[size - 1]) --size;
  if (size > kEndBytes) {
    replace_bits(plain, size - kEndBytes, bits_of(old), bits_of(bars));
    AV_WL32(plain + size - kEndBytes,
            av_crc(av_crc_get_table(AV_CRC_32_IEEE), UINT32_MAX, plain + 1, size - kEndBytes - 1));
  }
  av_frame_remove_side_data(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER);
  AVFrameSideData* changed =
      av_frame_new_side_data(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER, size + size / 2 + 1);
  if (changed) changed->size = changed->buf->size = escape(plain, size, changed->data);
  av_free(plain);
  return changed ? 0 : AVERROR(ENOMEM);
}

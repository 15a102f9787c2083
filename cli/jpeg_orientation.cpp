#include "jpeg_orientation.hpp"

extern "C" {
#include <libavcodec/exif.h>
#include <libavutil/intreadwrite.h>
}

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuscale::cli {
namespace {

constexpr const char* kFailure = "cannot write the JPEG's orientation";
constexpr int kMarkerBytes = 2;
constexpr int kLengthBytes = 2;
constexpr uint16_t kJfifMarker = 0xffe0;
constexpr uint16_t kExifMarker = 0xffe1;

std::vector<uint8_t> exif_segment(uint64_t orientation) {
  AVExifMetadata exif{};
  const Owned<AVExifMetadata, av_exif_free> entries(&exif);
  check(av_exif_set_entry(nullptr, &exif, av_exif_get_tag_id("Orientation"), AV_TIFF_SHORT, 1,
                          nullptr, 0, &orientation),
        kFailure);
  AVBufferRef* written = nullptr;
  check(av_exif_write(nullptr, &exif, &written, AV_EXIF_EXIF00), kFailure);
  const Buffer body(written);

  std::vector<uint8_t> segment(kMarkerBytes + kLengthBytes + body->size);
  AV_WB16(segment.data(), kExifMarker);
  AV_WB16(&segment[kMarkerBytes], kLengthBytes + body->size);
  std::copy_n(body->data, body->size, &segment[kMarkerBytes + kLengthBytes]);
  return segment;
}

// After the start marker, and after the JFIF segment, which must be first where there is one.
int exif_position(const uint8_t* jpeg) {
  const uint8_t* first = jpeg + kMarkerBytes;
  if (AV_RB16(first) != kJfifMarker) return kMarkerBytes;
  return 2 * kMarkerBytes + AV_RB16(first + kMarkerBytes);
}

}  // namespace

void add_jpeg_orientation(AVPacket& packet, const AVFrameSideData& display_matrix) {
  constexpr int kUpright = 1;
  const int orientation =
      av_exif_matrix_to_orientation(reinterpret_cast<const int32_t*>(display_matrix.data));
  if (orientation <= kUpright) return;

  const std::vector<uint8_t> segment = exif_segment(orientation);
  const int old_size = packet.size;
  check(av_grow_packet(&packet, static_cast<int>(segment.size())), kFailure);
  uint8_t* position = packet.data + exif_position(packet.data);
  std::copy_backward(position, packet.data + old_size, packet.data + packet.size);
  std::ranges::copy(segment, position);
}

}  // namespace gpuscale::cli

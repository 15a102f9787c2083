#include "read/pixel_limit.hpp"

#include <algorithm>
#include <climits>
#include <sstream>

namespace gpuscale::cli {

void PixelLimit::check(int width, int height, std::string_view failure) const {
  if (allows(width, height)) return;
  throw AvError(failure,
                "a picture of " + std::to_string(width) + 'x' + std::to_string(height) +
                    " is too large: the limit is " + std::to_string(pixels_) +
                    " pixels, which --max-pixels sets",
                AVERROR(EFBIG));
}

void PixelLimit::check_cause(const std::string& cause, std::string_view failure) const {
  std::istringstream words(cause);
  std::string kind;
  std::string size;
  int width = 0;
  int height = 0;
  char times = 0;
  if (words >> kind >> size >> width >> times >> height && size == "size" && times == 'x')
    check(width, height, failure);
}

int64_t PixelLimit::for_libavcodec() const {
  constexpr int64_t kRounding = int64_t{64} * GPUSCALE_MAX_SIDE;
  return std::min<int64_t>(pixels_ + kRounding, INT_MAX);
}

void measure_picture(const AVPacket& picture, AVCodecParameters& stream) {
  const AVCodec* codec = avcodec_find_decoder(stream.codec_id);
  if (codec == nullptr) return;
  const CodecContext decoder = make_decoder_context(*codec, stream, picture.time_base);
  decoder->thread_count = 1;
  decoder->get_buffer2 = [](AVCodecContext*, AVFrame*, int) { return AVERROR_EXIT; };
  if (avcodec_open2(decoder.get(), nullptr, nullptr) >= 0)
    avcodec_send_packet(decoder.get(), &picture);
  forget_logged_cause();
  if (decoder->width <= 0) return;
  stream.width = decoder->width;
  stream.height = decoder->height;
  stream.format = decoder->pix_fmt;
}

}  // namespace gpuscale::cli

#include "read/fallback_jpeg_decoder.hpp"

#include <utility>

namespace gpuscale::cli {
namespace {

// libavcodec's own words for damage, such as "overread 8", tell a user nothing.
void check_decoding(int result, const std::string& failure) {
  try {
    check(result, failure);
  } catch (const AvError& error) {
    if (result != AVERROR_INVALIDDATA || error.cause().starts_with("Picture size")) throw;
    throw AvError(failure, "the JPEG is cut or corrupt (" + error.cause() + ')', result);
  }
}

}  // namespace

FallbackJpegDecoder::FallbackJpegDecoder(const VideoStream& stream, const Options& options,
                                         std::string failure)
    : failure_(std::move(failure)),
      lenient_(is_lenient(options)),
      context_(make_decoder_context(*avcodec_find_decoder(AV_CODEC_ID_MJPEG), *stream.parameters,
                                    stream.time_base)) {
  context_->thread_count = 1;  // so that each packet gives its frame at once
  if (options.has("max_pixels"))
    context_->max_pixels = static_cast<int64_t>(number_of(options, "max_pixels"));
  check(avcodec_open2(context_.get(), nullptr, nullptr), failure_);
}

// libavcodec does not say when it has patched a picture up, so the strict way is tried first.
Frame FallbackJpegDecoder::decode(const AVPacket& packet, std::string& damage) {
  try {
    return attempt(packet, AV_EF_EXPLODE);
  } catch (const AvError& error) {
    if (!lenient_) throw;
    damage = error.cause();
  }
  return attempt(packet, 0);
}

Frame FallbackJpegDecoder::attempt(const AVPacket& packet, int error_recognition) {
  context_->err_recognition = error_recognition;
  Frame frame = make_frame();
  check_decoding(avcodec_send_packet(context_.get(), &packet), failure_);
  const int result = avcodec_receive_frame(context_.get(), frame.get());
  check_decoding(result == AVERROR(EAGAIN) ? AVERROR_INVALIDDATA : result, failure_);
  frame->pts = frame->best_effort_timestamp;
  return frame;
}

}  // namespace gpuscale::cli

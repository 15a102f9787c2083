#include "input.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace gpuscale::cli {
namespace {

// Profile 5, and its counterpart in AV1, have a base layer that is compatible with nothing.
bool is_dolby_vision_ipt(const AVCodecParameters& stream) {
  const AVPacketSideData* side_data = av_packet_side_data_get(
      stream.coded_side_data, stream.nb_coded_side_data, AV_PKT_DATA_DOVI_CONF);
  if (side_data == nullptr) return false;
  const auto& record = *reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(side_data->data);
  return record.dv_profile == 5 ||
         (record.dv_profile == 10 && record.dv_bl_signal_compatibility_id == 0);
}

bool starts_as_jpeg(AVIOContext* file, std::string_view failure) {
  constexpr uint32_t kJpegStart = 0xffd8;
  constexpr uint32_t kJpegLsStart = 0xffd8fff7;
  const uint32_t start = avio_rb32(file);
  check(file->error, failure);
  check(static_cast<int>(avio_seek(file, 0, SEEK_SET)), failure);  // within the buffer, in a pipe
  return start >> 16 == kJpegStart && start != kJpegLsStart;
}

// This demuxer goes by the extension when the content says nothing.
bool is_named_as_jpeg(const AVFormatContext& context) {
  return std::string_view(context.iformat->name) == "image2" &&
         context.streams[0]->codecpar->codec_id == AV_CODEC_ID_MJPEG;
}

}  // namespace

// Only the name tells a raw stream from a photo that has more pictures after its own. Neither is
// probed, because libavcodec would refuse some that the core decodes.
Input::Input(const std::filesystem::path& path, const Options& options, DamageLog& damage)
    : name_(path.string()),
      failure_("cannot read " + name_),
      damage_(damage),
      file_(open_file(path, AVIO_FLAG_READ, failure_)) {
  if (starts_as_jpeg(file_.get(), failure_)) {
    is_jpeg_file_ = av_match_ext(plain_name(path).c_str(), "mjpeg,mjpg") == 0;
    open(path, av_find_input_format(is_jpeg_file_ ? "jpeg_pipe" : "mjpeg"));
  } else {
    open(path, nullptr);
    is_jpeg_file_ = is_named_as_jpeg(*context_);
    if (!is_jpeg_file_) check(avformat_find_stream_info(context_.get(), nullptr), failure_);
  }

  const int index = av_find_best_stream(context_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) throw AvError(name_ + " holds no video and no picture");
  video_ = context_->streams[index];
  if (is_jpeg_file_) load_jpeg_file(options);
}

void Input::open(const std::filesystem::path& path, const AVInputFormat* demuxer) {
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = file_.get();
  context->opaque = &damage_;
  check(avformat_open_input(&context, plain_name(path).c_str(), demuxer, nullptr), failure_);
  context_.reset(context);
}

// As one packet, past the demuxer, whose parser would walk every byte to look for more pictures.
void Input::load_jpeg_file(const Options& options) {
  constexpr int kStepBytes = 1 << 20;
  jpeg_file_ = make_packet();
  while (avio_feof(file_.get()) == 0) {
    const int result =
        av_append_packet(file_.get(), jpeg_file_.get(), std::max(kStepBytes, jpeg_file_->size / 4));
    check(result == AVERROR_EOF ? 0 : result, failure_);
  }
  check(file_->error, failure_);
  jpeg_file_->pts = 0;
  jpeg_file_->time_base = video_->time_base;

  try {
    read_jpeg_header({jpeg_file_->data, static_cast<size_t>(jpeg_file_->size)}, options);
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw AvError(failure_ + ": " + error.what());
  }
}

std::vector<const AVStream*> Input::audio() const {
  std::vector<const AVStream*> found;
  for (const AVStream* stream : std::span(context_->streams, context_->nb_streams)) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) found.push_back(stream);
  }
  return found;
}

AVRational Input::frame_rate() const {
  constexpr AVRational kWhenUnknown = {25, 1};
  const AVRational rate = av_guess_frame_rate(context_.get(), video_, nullptr);
  return rate.num > 0 && rate.den > 0 ? rate : kWhenUnknown;
}

void Input::complete_tags(AVFrame& frame) const {
  frame.sample_aspect_ratio = av_guess_sample_aspect_ratio(context_.get(), video_, &frame);
  if (is_dolby_vision_ipt(*video_->codecpar)) frame.colorspace = AVCOL_SPC_IPT_C2;
}

Packet Input::read() {
  if (is_jpeg_file_) return std::move(jpeg_file_);
  Packet packet = make_packet();
  const int result = av_read_frame(context_.get(), packet.get());
  if (result == AVERROR_EOF) {
    check(file_->error, failure_);  // some demuxers report a failed read as the end
    return nullptr;
  }
  check(result, failure_);
  const AVStream& stream = *context_->streams[packet->stream_index];
  // A damaged JPEG gets a warning of its own.
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 &&
      stream.codecpar->codec_id != AV_CODEC_ID_MJPEG) {
    damage_.note("a packet is cut or corrupt");
  }
  packet->time_base = stream.time_base;
  return packet;
}

}  // namespace gpuscale::cli

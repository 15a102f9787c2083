#include "input.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include <span>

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

}  // namespace

Input::Input(const std::filesystem::path& path)
    : name_(path.string()),
      failure_("cannot read " + name_),
      file_(open_file(path, AVIO_FLAG_READ, failure_)) {
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = file_.get();
  check(avformat_open_input(&context, plain_name(path).c_str(), nullptr, nullptr), failure_);
  context_.reset(context);
  check(avformat_find_stream_info(context, nullptr), failure_);

  const int index = av_find_best_stream(context, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) throw AvError(name_ + " holds no video and no picture");
  video_ = context->streams[index];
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
  Packet packet = make_packet();
  const int result = av_read_frame(context_.get(), packet.get());
  if (result == AVERROR_EOF) {
    check(file_->error, failure_);  // some demuxers report a failed read as the end
    return nullptr;
  }
  check(result, failure_);
  packet->time_base = context_->streams[packet->stream_index]->time_base;
  return packet;
}

}  // namespace gpuscale::cli

#include "input.hpp"

#include <span>

namespace gpuscale::cli {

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

AVRational Input::sample_aspect_ratio(AVFrame& frame) const {
  return av_guess_sample_aspect_ratio(context_.get(), video_, &frame);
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

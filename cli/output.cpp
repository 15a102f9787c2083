#include "output.hpp"

#include <utility>

namespace gpuscale::cli {

Output::Output(const std::filesystem::path& path, const Container& container) : file_(path) {
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, &container.muxer(), nullptr, nullptr),
        file_.failure());
  context_.reset(context);
  context->pb = file_.io();
  context->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // Y4M beyond 8 bits
  video_ = allocated(avformat_new_stream(context, nullptr));
}

void Output::add_copy_of(const AVStream& stream) {
  AVStream* copy = allocated(avformat_new_stream(context_.get(), nullptr));
  check(avcodec_parameters_copy(copy->codecpar, stream.codecpar), file_.failure());
  check(av_dict_copy(&copy->metadata, stream.metadata, 0), file_.failure());
  copy->codecpar->codec_tag = 0;  // each container has tags of its own
  copy->time_base = stream.time_base;
  copy->disposition = stream.disposition;
  copies_[stream.index] = copy;
}

void Output::start(const AVCodecContext& encoder) {
  check(avcodec_parameters_from_context(video_->codecpar, &encoder), file_.failure());
  video_->time_base = encoder.time_base;
  video_->avg_frame_rate = encoder.framerate;
  video_->sample_aspect_ratio = encoder.sample_aspect_ratio;
  check(avformat_write_header(context_.get(), nullptr), file_.failure());
  started_ = true;
  for (Packet& packet : std::exchange(waiting_, {})) write_copy(std::move(packet));
}

void Output::write_video(Packet packet) { write(std::move(packet), *video_); }

void Output::write_copy(Packet packet) {
  const auto copy = copies_.find(packet->stream_index);
  if (copy == copies_.end()) return;
  if (started_) {
    write(std::move(packet), *copy->second);
  } else {
    waiting_.push_back(std::move(packet));
  }
}

void Output::finish() {
  check(av_write_trailer(context_.get()), file_.failure());
  file_.commit();
}

void Output::write(Packet packet, const AVStream& stream) {
  av_packet_rescale_ts(packet.get(), packet->time_base, stream.time_base);
  packet->time_base = stream.time_base;
  packet->stream_index = stream.index;
  check(av_interleaved_write_frame(context_.get(), packet.get()), file_.failure());
}

}  // namespace gpuscale::cli

#include "read/sound_timer.hpp"

namespace gpuscale::cli {

Parameters describe_sound(const AVCodecParameters& stream, const AVPacket& packet) {
  const AVCodec* codec = avcodec_find_decoder(stream.codec_id);
  if (codec == nullptr) return nullptr;
  const CodecContext decoder = make_decoder_context(*codec, stream, packet.time_base);
  const Packet shown = copy_of(packet);
  shown->flags &= ~AV_PKT_FLAG_DISCARD;
  const Frame frame = make_frame();
  const bool decodes = avcodec_open2(decoder.get(), nullptr, nullptr) >= 0 &&
                       avcodec_send_packet(decoder.get(), shown.get()) >= 0 &&
                       avcodec_receive_frame(decoder.get(), frame.get()) >= 0;
  forget_logged_cause();
  if (!decodes) return nullptr;
  Parameters described = copy_of(stream);
  check(avcodec_parameters_from_context(described.get(), decoder.get()),
        "cannot describe a stream");
  if (described->frame_size == 0) described->frame_size = frame->nb_samples;
  return described;
}

void SoundTimer::complete(AVPacket& packet, const AVCodecParameters& stream) {
  Clock& clock = clocks_[packet.stream_index];
  if (packet.pts != AV_NOPTS_VALUE) {
    clock.start = packet.duration > 0 ? packet.pts + packet.duration : packet.pts;
    clock.samples = 0;
    if (packet.duration > 0) return;
  }
  if (clock.frame_size == 0) {
    const Parameters described = describe_sound(stream, packet);
    if (!described) return;
    clock.frame_size = described->frame_size;
    clock.sample_rate = described->sample_rate;
  }
  if (clock.start == AV_NOPTS_VALUE) return;
  const auto time = [&] {
    return clock.start + av_rescale_q(clock.samples, {1, clock.sample_rate}, packet.time_base);
  };
  packet.pts = packet.dts = time();
  clock.samples += clock.frame_size;
  packet.duration = time() - packet.pts;
}

}  // namespace gpuscale::cli

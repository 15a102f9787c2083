#include "tracks/gap_filler.hpp"

#include <cstdlib>
#include <utility>

namespace gpuscale::cli {
namespace {

constexpr std::string_view kFailure = "cannot make silence";

// Whether a new encoder's packets can stand among the track's, with no header of their own.
bool takes_other_packets(const AVCodecParameters& track) {
  if (track.codec_id == AV_CODEC_ID_AAC) return track.profile == AV_PROFILE_AAC_LOW;
  const bool is_pcm = av_get_exact_bits_per_sample(track.codec_id) >= 8;
  return is_pcm || track.extradata_size == 0;
}

// MP4 states a mean, which gaps lower to a rate that MP2 does not have.
int64_t bit_rate_of(const AVCodecParameters& track, const AVPacket& packet) {
  constexpr int64_t kSamples = 1152;
  constexpr int64_t kStep = 8000;
  if (track.codec_id != AV_CODEC_ID_MP2) return track.bit_rate;
  return av_rescale(packet.size * int64_t{8}, track.sample_rate, kSamples * kStep) * kStep;
}

CodecContext open_encoder_like(const AVCodecParameters& track, int64_t bit_rate) {
  const AVCodec* codec = avcodec_find_encoder(track.codec_id);
  if (codec == nullptr || !takes_other_packets(track)) throw AvError(std::string(kFailure));
  CodecContext encoder(allocated(avcodec_alloc_context3(codec)));
  check(av_channel_layout_copy(&encoder->ch_layout, &track.ch_layout), kFailure);
  encoder->sample_rate = track.sample_rate;
  encoder->sample_fmt = supported<AVSampleFormat>(*codec, AV_CODEC_CONFIG_SAMPLE_FORMAT)[0];
  encoder->time_base = {1, track.sample_rate};
  encoder->bit_rate = bit_rate;  // some players count bytes
  encoder->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  check(avcodec_open2(encoder.get(), nullptr, nullptr), kFailure);
  return encoder;
}

// Its times are in samples.
Packet make_silent_packet(const AVCodecParameters& track, const AVPacket& like) {
  const CodecContext encoder = open_encoder_like(track, bit_rate_of(track, like));
  const Frame frame =
      make_silence(encoder->sample_fmt, encoder->ch_layout, track.sample_rate,
                   encoder->frame_size != 0 ? encoder->frame_size : (track.sample_rate + 99) / 100);
  for (frame->pts = 0;; frame->pts += frame->nb_samples) {
    check(avcodec_send_frame(encoder.get(), frame.get()), kFailure);
    while (Packet packet = receive_packet(*encoder, kFailure)) {
      if (packet->pts >= 0) return packet;  // earlier ones prime the decoder
    }
  }
}

// In microseconds, or 0 if it is unknown. MP4 counts a gap into the duration of the packet before.
int64_t length_of(const AVPacket& packet, AVCodecParameters& track, int64_t previous_length) {
  constexpr int64_t kMostGrowth = AV_TIME_BASE / 2;
  const int64_t stated = microseconds(packet.duration, packet.time_base);
  const int samples = av_get_audio_frame_duration2(&track, packet.size);
  if (samples <= 0)
    return previous_length > 0 && stated > previous_length + kMostGrowth ? previous_length : stated;
  const int64_t usual = microseconds(samples, {1, track.sample_rate});
  return stated == 0 || stated > 3 * usual ? usual : stated;
}

}  // namespace

void GapFiller::add(Packet packet, const TrackConverter::Sink& sink) {
  constexpr int64_t kRounding = AV_TIME_BASE / 500;  // Matroska's times are in milliseconds
  constexpr int64_t kMostJitter = AV_TIME_BASE / 10;
  const std::optional<int64_t> expected = std::exchange(end_, std::nullopt);
  if (packet->pts != AV_NOPTS_VALUE) {
    const int64_t start = microseconds(packet->pts, packet->time_base);
    if (expected && std::abs(start - *expected) > kRounding) early_by_ += start - *expected;
    if (early_by_ > kMostJitter && !has_given_up_) fill_before(*packet, sink);
    length_ = length_of(*packet, *track_, length_);
    if (length_ > 0) end_ = start + length_;
  }
  shift_times(*packet, -av_rescale_q(early_by_, AV_TIME_BASE_Q, packet->time_base));
  sink(std::move(packet));
}

void GapFiller::fill_before(const AVPacket& next, const TrackConverter::Sink& sink) {
  // A muxer may hold all of it in memory, until the picture has come as far.
  constexpr int64_t kMostSilence = int64_t{600} * AV_TIME_BASE;
  if (early_by_ > kMostSilence - filled_) return give_up("its gaps are too long to fill");
  try {
    if (!silence_) silence_ = make_silent_packet(*track_, next);
  } catch (const AvError&) {
    return give_up(std::string("a gap cannot be filled in ") + avcodec_get_name(track_->codec_id));
  }
  const int64_t time = microseconds(next.pts, next.time_base) - early_by_;
  const int64_t first = av_rescale_q(time, AV_TIME_BASE_Q, silence_->time_base);
  const int64_t samples = av_rescale_q(early_by_, AV_TIME_BASE_Q, silence_->time_base);
  int64_t done = 0;
  for (; done + silence_->duration <= samples; done += silence_->duration) {
    Packet packet = copy_of(*silence_);
    packet->stream_index = next.stream_index;
    packet->pts = packet->dts = first + done;
    sink(std::move(packet));
  }
  early_by_ -= microseconds(done, silence_->time_base);
  filled_ += microseconds(done, silence_->time_base);
}

void GapFiller::give_up(const std::string& reason) {
  has_given_up_ = true;
  warn_("some of the sound plays early: " + reason);
}

}  // namespace gpuscale::cli

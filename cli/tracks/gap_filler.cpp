#include "tracks/gap_filler.hpp"

namespace gpuscale::cli {
namespace {

constexpr std::string_view kFailure = "cannot make silence";

// Whether a new encoder's packets can stand among the track's, with no header of their own.
bool takes_other_packets(const AVCodecParameters& track) {
  if (track.codec_id == AV_CODEC_ID_AAC) return track.profile == AV_PROFILE_AAC_LOW;
  const bool is_pcm = av_get_exact_bits_per_sample(track.codec_id) >= 8;
  return is_pcm || track.extradata_size == 0;
}

CodecContext open_encoder_like(const AVCodecParameters& track) {
  const AVCodec* codec = avcodec_find_encoder(track.codec_id);
  if (codec == nullptr || !takes_other_packets(track)) throw AvError(std::string(kFailure));
  CodecContext encoder(allocated(avcodec_alloc_context3(codec)));
  check(av_channel_layout_copy(&encoder->ch_layout, &track.ch_layout), kFailure);
  encoder->sample_rate = track.sample_rate;
  encoder->sample_fmt = supported<AVSampleFormat>(*codec, AV_CODEC_CONFIG_SAMPLE_FORMAT)[0];
  encoder->time_base = {1, track.sample_rate};
  encoder->bit_rate = track.bit_rate;  // some players count bytes
  encoder->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
  check(avcodec_open2(encoder.get(), nullptr, nullptr), kFailure);
  return encoder;
}

// Its times are in samples.
Packet make_silent_packet(const AVCodecParameters& track) {
  const CodecContext encoder = open_encoder_like(track);
  const Frame frame = make_frame();
  frame->format = encoder->sample_fmt;
  frame->nb_samples =
      encoder->frame_size != 0 ? encoder->frame_size : (track.sample_rate + 99) / 100;
  check(av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout), kFailure);
  check(av_frame_get_buffer(frame.get(), 0), kFailure);
  av_samples_set_silence(frame->extended_data, 0, frame->nb_samples, frame->ch_layout.nb_channels,
                         encoder->sample_fmt);
  for (frame->pts = 0;; frame->pts += frame->nb_samples) {
    check(avcodec_send_frame(encoder.get(), frame.get()), kFailure);
    while (Packet packet = receive_packet(*encoder, kFailure)) {
      if (packet->pts >= 0) return packet;  // earlier ones prime the decoder
    }
  }
}

}  // namespace

void GapFiller::add(Packet packet, const TrackConverter::Sink& sink) {
  constexpr int64_t kMostSeconds = 3600;
  const AVRational sample = {1, track_->sample_rate};
  if (packet->pts != AV_NOPTS_VALUE) {
    const int64_t start = av_rescale_q(packet->pts, packet->time_base, sample);
    const int64_t gap = start - end_.value_or(start);
    // A shorter one may only be a clock's jitter.
    if (gap > sample.den / 10 && gap <= kMostSeconds * sample.den)
      fill_until(start, packet->stream_index, sink);
    // The packet's own duration may be rounded to milliseconds, which must not add up.
    const int samples = av_get_audio_frame_duration2(track_.get(), packet->size);
    end_ = samples > 0 ? end_.value_or(start) + samples
                       : start + av_rescale_q(packet->duration, packet->time_base, sample);
  } else {
    end_.reset();
  }
  sink(std::move(packet));
}

void GapFiller::fill_until(int64_t end, int stream_index, const TrackConverter::Sink& sink) {
  if (has_failed_) return;
  try {
    if (!silence_) silence_ = make_silent_packet(*track_);
  } catch (const AvError&) {
    has_failed_ = true;
    return warn_(std::string("the sound has a gap that cannot be filled in ") +
                 avcodec_get_name(track_->codec_id) + ", so the rest of it may play early");
  }
  for (int64_t& time = end_.value(); time + silence_->duration <= end; time += silence_->duration) {
    Packet packet = copy_of(*silence_);
    packet->stream_index = stream_index;
    packet->pts = packet->dts = time;
    sink(std::move(packet));
  }
}

}  // namespace gpuscale::cli

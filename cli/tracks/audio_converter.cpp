extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <deque>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "base/filter_graph.hpp"
#include "tracks/track_converter.hpp"

namespace gpuscale::cli {
namespace {

constexpr const char* kFailure = "cannot convert the sound";

// Layouts with no channel for effects, of which encoders keep only the bass. By their count.
constexpr std::array<uint64_t, 9> kFullBandLayouts = {0,
                                                      AV_CH_LAYOUT_MONO,
                                                      AV_CH_LAYOUT_STEREO,
                                                      AV_CH_LAYOUT_SURROUND,
                                                      AV_CH_LAYOUT_4POINT0,
                                                      AV_CH_LAYOUT_5POINT0_BACK,
                                                      AV_CH_LAYOUT_6POINT0,
                                                      AV_CH_LAYOUT_7POINT0,
                                                      AV_CH_LAYOUT_OCTAGONAL};

int nearest_rate(const AVCodec& encoder, int rate) {
  const auto rates = supported<int>(encoder, AV_CODEC_CONFIG_SAMPLE_RATE);
  if (rates.empty()) return rate;
  return std::ranges::min(rates, {},
                          [&](int each) { return std::pair(each < rate, std::abs(each - rate)); });
}

// Whether it names speakers that 7.1 can stand in for. Any other sound is so many separate
// channels.
bool is_surround(const AVChannelLayout& layout) {
  constexpr uint64_t kMixable = AV_CH_LAYOUT_7POINT1 | AV_CH_BACK_CENTER |
                                AV_CH_FRONT_LEFT_OF_CENTER | AV_CH_FRONT_RIGHT_OF_CENTER;
  return layout.nb_channels > 2 && layout.order == AV_CHANNEL_ORDER_NATIVE &&
         (layout.u.mask & ~kMixable) == 0 &&
         (layout.u.mask & AV_CH_LAYOUT_STEREO) == AV_CH_LAYOUT_STEREO;
}

AVChannelLayout layout_of(uint64_t mask) {
  return {AV_CHANNEL_ORDER_NATIVE, std::popcount(mask), {mask}, nullptr};
}

AVChannelLayout separate_channels(int count) {
  if (count < std::ssize(kFullBandLayouts)) return layout_of(kFullBandLayouts.at(count));
  return {AV_CHANNEL_ORDER_UNSPEC, count, {}, nullptr};
}

// AC-3 and FLAC have the rear speakers of 5.1 at the sides.
AVChannelLayout listed_for(const AVCodec& encoder, const AVChannelLayout& wanted) {
  const auto listed = supported<AVChannelLayout>(encoder, AV_CODEC_CONFIG_CHANNEL_LAYOUT);
  const auto is_listed = [&](const AVChannelLayout& layout) {
    return std::ranges::any_of(listed, [&](const AVChannelLayout& each) {
      return av_channel_layout_compare(&each, &layout) == 0;
    });
  };
  if (listed.empty() || is_listed(wanted)) return wanted;
  const AVChannelLayout five_and_one = layout_of(AV_CH_LAYOUT_5POINT1);
  return wanted.nb_channels > 2 && is_listed(five_and_one) ? five_and_one : separate_channels(2);
}

// Players know few layouts, so surround sound is placed in the next that has room for it.
AVChannelLayout layout_for(const AVCodec& encoder, const AVChannelLayout& source,
                           const SoundSettings& settings) {
  const bool is_usual = encoder.id == AV_CODEC_ID_AAC || encoder.id == AV_CODEC_ID_OPUS;
  const int most = settings.most_channels != 0               ? settings.most_channels
                   : is_usual || settings.encoder != nullptr ? INT_MAX
                                                             : 2;
  AVChannelLayout layout = separate_channels(std::min(source.nb_channels, most));
  if (is_surround(source) && most > 2) {
    const bool fits_six =
        source.nb_channels - ((source.u.mask & AV_CH_LOW_FREQUENCY) != 0 ? 1 : 0) <= 5;
    layout = layout_of(fits_six || most == 6 ? AV_CH_LAYOUT_5POINT1_BACK : AV_CH_LAYOUT_7POINT1);
  }
  return is_usual ? layout : listed_for(encoder, layout);
}

// The encoder's first, unless that would lose bits and another would not.
AVSampleFormat format_for(const AVCodec& encoder, AVSampleFormat source) {
  const auto formats = supported<AVSampleFormat>(encoder, AV_CODEC_CONFIG_SAMPLE_FORMAT);
  return std::ranges::max(formats, {}, [&](AVSampleFormat each) {
    return std::min(av_get_bytes_per_sample(each), av_get_bytes_per_sample(source));
  });
}

std::string name_of(const AVChannelLayout& layout) {
  if (layout.order == AV_CHANNEL_ORDER_UNSPEC) return std::to_string(layout.nb_channels) + 'C';
  std::array<char, 256> name{};
  check(av_channel_layout_describe(&layout, name.data(), name.size()), kFailure);
  return name.data();
}

// Silence fills a short gap, for players that only count samples. A long one stays a gap in the
// timestamps: it is taken out before the filters, and put back after them.
class LongGaps {
 public:
  void take_out(AVFrame& frame) {
    constexpr int64_t kLongestFilled = int64_t{10} * AV_TIME_BASE;
    if (frame.pts == AV_NOPTS_VALUE) return;
    const int64_t time = microseconds(frame.pts, frame.time_base);
    if (end_ && time - *end_ > kLongestFilled) {
      gaps_.push_back({*end_ - taken_out_, time - *end_});
      taken_out_ += time - *end_;
    }
    end_ = std::max(end_.value_or(time),
                    time + microseconds(frame.nb_samples, {1, frame.sample_rate}));
    frame.pts -= av_rescale_q(taken_out_, AV_TIME_BASE_Q, frame.time_base);
  }

  void put_back(AVFrame& frame) {
    if (frame.pts == AV_NOPTS_VALUE) return;
    while (!gaps_.empty() && microseconds(frame.pts, frame.time_base) >= gaps_.front().start)
      put_back_ += take_front(gaps_).length;
    frame.pts += av_rescale_q(put_back_, AV_TIME_BASE_Q, frame.time_base);
  }

 private:
  // All in microseconds.
  struct Gap {
    int64_t start;
    int64_t length;
  };

  std::optional<int64_t> end_;
  int64_t taken_out_ = 0;
  int64_t put_back_ = 0;
  std::deque<Gap> gaps_;
};

class AudioConverter final : public TrackConverter {
 public:
  AudioConverter(const Track& track, const Container& container, const SoundSettings& settings)
      : starts_at_zero_(container.starts_sound_at_zero()) {
    constexpr int kBitsPerChannel = 96'000;
    open_decoder(track);
    const AVChannelLayout& source = decoder_->ch_layout;
    const bool suits_aac = source.nb_channels < std::ssize(kFullBandLayouts) || is_surround(source);
    if (settings.encoder != nullptr) {
      make_encoder(container, *settings.encoder);
    } else {
      make_encoder(container, {suits_aac ? AV_CODEC_ID_AAC : AV_CODEC_ID_OPUS, AV_CODEC_ID_OPUS,
                               suits_aac ? container.muxer().audio_codec : AV_CODEC_ID_NONE});
    }
    const AVCodec& codec = *encoder_->codec;
    encoder_->ch_layout = layout_for(codec, source, settings);
    mixes_down_ = encoder_->ch_layout.nb_channels < source.nb_channels;
    if (mixes_down_ && !suits_aac) throw AvError("its channels name no speakers to mix them by");
    if (codec.id == AV_CODEC_ID_OPUS && encoder_->ch_layout.nb_channels > 2 &&
        !is_surround(source)) {
      // FFmpeg's muxer would describe such a stream wrongly.
      if (container.is_one_of("mpegts"))
        throw AvError(container.extension() + " cannot hold so many channels");
      constexpr int kSeparateChannels = 255;
      check(av_opt_set_int(encoder_->priv_data, "mapping_family", kSeparateChannels, 0), kFailure);
    }
    encoder_->sample_rate =
        container.fixed_sample_rate().value_or(nearest_rate(codec, decoder_->sample_rate));
    encoder_->sample_fmt = format_for(codec, decoder_->sample_fmt);
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->bit_rate = settings.bitrate != 0 ? settings.bitrate
                                               : kBitsPerChannel * encoder_->ch_layout.nb_channels;
    check(avcodec_open2(encoder_.get(), nullptr, nullptr), kFailure);
  }

  void convert(const AVPacket* packet, const Sink& sink) override {
    if (packet != nullptr && packet->size == 0) return;
    check(avcodec_send_packet(decoder_.get(), packet), kFailure);
    while (Frame frame = receive_frame(*decoder_, kFailure)) {
      if (!is_surround(frame->ch_layout)) {
        const AVChannelLayout separate = separate_channels(frame->ch_layout.nb_channels);
        check(av_channel_layout_copy(&frame->ch_layout, &separate), kFailure);
      }
      // A broadcast changes between stereo and surround.
      const std::tuple kind(frame->format, frame->sample_rate, name_of(frame->ch_layout));
      if (std::exchange(kind_, kind) != kind)
        graph_ = std::make_unique<FilterGraph>(*frame, chain());
      if (std::exchange(starts_at_zero_, false)) lead_with_silence(*frame, sink);
      gaps_.take_out(*frame);
      resample(std::move(frame), sink);
    }
    if (packet != nullptr) return;
    resample(nullptr, sink);
    encode(nullptr, sink);
  }

 private:
  void lead_with_silence(const AVFrame& first, const Sink& sink) {
    constexpr int64_t kMostSeconds = 3600;
    const AVRational sample = {1, first.sample_rate};
    const int64_t end = av_rescale_q(std::max<int64_t>(first.pts, 0), first.time_base, sample);
    if (end > kMostSeconds * first.sample_rate) return;
    for (int64_t done = 0; done < end; done += first.sample_rate) {
      Frame silence = make_silence(
          static_cast<AVSampleFormat>(first.format), first.ch_layout, first.sample_rate,
          static_cast<int>(std::min<int64_t>(end - done, first.sample_rate)));
      silence->time_base = first.time_base;
      silence->pts = av_rescale_q(done, sample, first.time_base);
      resample(std::move(silence), sink);
    }
  }

  // Gaps are filled, so that the sound stays with the picture. A mix is turned down so as not to
  // clip.
  [[nodiscard]] std::string chain() const {
    std::string text = std::string("aresample=async=1") +
                       (mixes_down_ ? ":rematrix_maxval=1" : "") +
                       ",aformat=r=" + std::to_string(encoder_->sample_rate) +
                       ":f=" + av_get_sample_fmt_name(encoder_->sample_fmt) +
                       ":cl=" + name_of(encoder_->ch_layout);
    if (encoder_->frame_size != 0)
      text += ",asetnsamples=p=0:n=" + std::to_string(encoder_->frame_size);
    return text;
  }

  void resample(Frame frame, const Sink& sink) {
    if (!graph_) return;
    graph_->push(std::move(frame));
    while (const Frame ready = graph_->pull()) {
      gaps_.put_back(*ready);
      encode(ready.get(), sink);
    }
  }

  void encode(const AVFrame* frame, const Sink& sink) {
    check(avcodec_send_frame(encoder_.get(), frame), kFailure);
    while (Packet packet = receive_packet(*encoder_, kFailure)) sink(std::move(packet));
  }

  bool starts_at_zero_;
  bool mixes_down_ = false;
  std::tuple<int, int, std::string> kind_;
  std::unique_ptr<FilterGraph> graph_;
  LongGaps gaps_;
};

}  // namespace

std::unique_ptr<TrackConverter> make_audio_converter(const Track& track, const Container& container,
                                                     const SoundSettings& settings) {
  return std::make_unique<AudioConverter>(track, container, settings);
}

}  // namespace gpuscale::cli

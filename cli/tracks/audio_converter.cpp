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

// Players know few layouts, so surround sound is placed in the next that has room for it.
AVChannelLayout layout_for(const AVCodec& encoder, const AVChannelLayout& source) {
  if (encoder.id != AV_CODEC_ID_AAC && encoder.id != AV_CODEC_ID_OPUS)
    return separate_channels(std::min(source.nb_channels, 2));
  if (!is_surround(source)) return separate_channels(source.nb_channels);
  const bool fits_six =
      source.nb_channels - ((source.u.mask & AV_CH_LOW_FREQUENCY) != 0 ? 1 : 0) <= 5;
  return layout_of(fits_six ? AV_CH_LAYOUT_5POINT1_BACK : AV_CH_LAYOUT_7POINT1);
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
  AudioConverter(const Track& track, const Container& container) {
    constexpr int kBitsPerChannel = 96'000;
    open_decoder(track);
    const AVChannelLayout& source = decoder_->ch_layout;
    const bool suits_aac = source.nb_channels < std::ssize(kFullBandLayouts) || is_surround(source);
    make_encoder(container, {suits_aac ? AV_CODEC_ID_AAC : AV_CODEC_ID_OPUS, AV_CODEC_ID_OPUS,
                             suits_aac ? container.muxer().audio_codec : AV_CODEC_ID_NONE});
    const AVCodec& codec = *encoder_->codec;
    encoder_->ch_layout = layout_for(codec, source);
    if (codec.id == AV_CODEC_ID_OPUS && source.nb_channels > 2 && !is_surround(source)) {
      // FFmpeg's muxer would describe such a stream wrongly.
      if (container.is_one_of("mpegts"))
        throw AvError(container.extension() + " cannot hold so many channels");
      constexpr int kSeparateChannels = 255;
      check(av_opt_set_int(encoder_->priv_data, "mapping_family", kSeparateChannels, 0), kFailure);
    }
    encoder_->sample_rate = nearest_rate(codec, decoder_->sample_rate);
    encoder_->sample_fmt = supported<AVSampleFormat>(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT).front();
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->bit_rate = kBitsPerChannel * encoder_->ch_layout.nb_channels;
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
      gaps_.take_out(*frame);
      resample(std::move(frame), sink);
    }
    if (packet != nullptr) return;
    resample(nullptr, sink);
    encode(nullptr, sink);
  }

 private:
  // Gaps are filled, so that the sound stays with the picture.
  [[nodiscard]] std::string chain() const {
    std::string text = "aresample=async=1,aformat=r=" + std::to_string(encoder_->sample_rate) +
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

  std::tuple<int, int, std::string> kind_;
  std::unique_ptr<FilterGraph> graph_;
  LongGaps gaps_;
};

}  // namespace

std::unique_ptr<TrackConverter> make_audio_converter(const Track& track,
                                                     const Container& container) {
  return std::make_unique<AudioConverter>(track, container);
}

}  // namespace gpuscale::cli

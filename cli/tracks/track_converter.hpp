#pragma once

#include <functional>
#include <memory>

#include "base/av.hpp"
#include "tracks/track_settings.hpp"
#include "write/muxer.hpp"

namespace gpuscale::cli {

// Recodes a stream of sound or of subtitles that the container cannot hold as it is.
class TrackConverter {
 public:
  using Sink = std::function<void(Packet)>;

  TrackConverter() = default;
  TrackConverter(const TrackConverter&) = delete;
  TrackConverter& operator=(const TrackConverter&) = delete;
  virtual ~TrackConverter() = default;

  // Hands `sink` what is ready, with its time_base set. A null packet ends the stream. After
  // throwing AvError for a damaged packet, it can go on with the next.
  virtual void convert(const AVPacket* packet, const Sink& sink) = 0;

  // Another track has come this far, in microseconds. For a converter that waits to see what
  // follows.
  virtual void pass_time(int64_t /*time*/, const Sink& /*sink*/) {}

  [[nodiscard]] const AVCodecContext& encoder() const { return *encoder_; }

 protected:
  // These throw AvError if there is no such codec.
  void open_decoder(const Track& track);
  void make_encoder(const Container& container, std::initializer_list<AVCodecID> preferred);
  void make_encoder(const Container& container, const AVCodec& codec);

  CodecContext decoder_;
  CodecContext encoder_;
};

// These throw AvError, with the reason, if the track cannot be brought into the container.
std::unique_ptr<TrackConverter> make_audio_converter(const Track& track, const Container& container,
                                                     const SoundSettings& settings = {});
std::unique_ptr<TrackConverter> make_subtitle_converter(const Track& track,
                                                        const Container& container);

}  // namespace gpuscale::cli

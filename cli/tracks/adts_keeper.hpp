#pragma once

#include <array>
#include <optional>

#include "tracks/track_converter.hpp"

namespace gpuscale::cli {

// A broadcast's AAC states its channels and its rate in each packet, and may change them. A file's
// header states them once. This copies the packets that are like the first, and converts the others
// to be so.
class AdtsKeeper {
 public:
  static bool is_needed(const AVCodecParameters& track, const Container& container);

  // The container must outlive it.
  explicit AdtsKeeper(const Container& container) : container_(container) {}

  // A null packet ends the stream.
  void add(const AVPacket* packet, const TrackConverter::Sink& sink);

 private:
  using Header = std::array<uint8_t, 7>;

  void start_converting(const AVPacket& packet);
  [[nodiscard]] Packet with_header(const AVPacket& bare) const;

  const Container& container_;
  std::optional<Header> first_;
  std::unique_ptr<TrackConverter> converter_;
  int64_t converted_from_ = 0;  // in microseconds
};

}  // namespace gpuscale::cli

#pragma once

#include <optional>

#include "tracks/track_converter.hpp"

namespace gpuscale::cli {

// Puts silence into the gaps of coded sound, for a container that has no times for it and only
// counts its samples.
class GapFiller {
 public:
  GapFiller(const AVCodecParameters& track, Warn warn)
      : track_(copy_of(track)), warn_(std::move(warn)) {}

  // Hands `sink` the packet, after any silence that is due before it.
  void add(Packet packet, const TrackConverter::Sink& sink);

 private:
  void fill_until(int64_t end, int stream_index, const TrackConverter::Sink& sink);

  Parameters track_;
  Warn warn_;
  std::optional<int64_t> end_;  // of the sound so far, in samples
  Packet silence_;
  bool has_failed_ = false;
};

}  // namespace gpuscale::cli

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

  // Hands `sink` the packet, after any silence that is due, and with times that leave no gap.
  void add(Packet packet, const TrackConverter::Sink& sink);

 private:
  void fill_before(const AVPacket& next, const TrackConverter::Sink& sink);
  void give_up(const std::string& reason);

  Parameters track_;
  Warn warn_;
  Packet silence_;
  bool has_given_up_ = false;

  // In microseconds.
  std::optional<int64_t> end_;  // of the latest packet, in the source's times
  int64_t length_ = 0;          // of that packet
  int64_t early_by_ = 0;        // the gaps that are not yet filled
  int64_t filled_ = 0;
};

}  // namespace gpuscale::cli

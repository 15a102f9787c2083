#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

// Mends a timestamp that is out of line with those before and after it. Only what follows tells
// that from a real jump, so packets may wait here for a moment. Their order stays.
class StampRepair {
 public:
  // Only video and sound are steady enough to be judged. The time_base must be set.
  void push(Packet packet, AVMediaType type);

  // Null until more has been pushed, or finish() is called.
  Packet pop();

  void finish();

 private:
  struct Suspect {
    AVPacket* packet;
    int64_t expected;
  };

  // Times are in the track's own time base.
  struct Track {
    std::vector<AVPacket*> opening;  // its first packets, which have none before them
    bool has_opened = false;
    int64_t latest = 0;  // of those that are trusted
    int64_t expected = 0;
    std::vector<Suspect> suspects;
  };

  static void open(Track& track, AVMediaType type);
  static void judge(Track& track, AVPacket& packet, AVMediaType type);

  std::deque<Packet> packets_;
  std::map<int, Track> tracks_;
};

}  // namespace gpuscale::cli

#pragma once

#include <set>
#include <string>

#include "base/av.hpp"
#include "read/nal_units.hpp"

namespace gpuscale::cli {

// Finds the packets at which a fresh decoder can join a stream: from that packet's own frame on, it
// gives the same frames as one that has seen everything. The container's keyframe flag does not
// promise that, so the packets are read.
class SplitPointFinder {
 public:
  // The parameters must outlive the finder.
  explicit SplitPointFinder(const AVCodecParameters& stream);

  // Must be shown every packet, in order.
  bool is_split_point(const AVPacket& packet);

  // Whether no later packet can be a split point.
  [[nodiscard]] bool has_given_up() const { return has_given_up_; }

 private:
  bool starts_afresh(Bytes packet);
  bool units_start_afresh(Bytes packet);

  const AVCodecParameters& stream_;
  AVCodecID codec_;
  Bytes header_;
  int length_bytes_;
  bool has_given_up_;

  // Units so far that hold until they are replaced, other than the header's.
  std::set<std::string, std::less<>> persistent_units_;
};

}  // namespace gpuscale::cli

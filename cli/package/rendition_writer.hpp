#pragma once

#include <memory>

#include "package/pending_folder.hpp"
#include "package/rendition.hpp"
#include "write/keyframe_schedule.hpp"
#include "write/muxer.hpp"

namespace gpuscale::cli {

// Writes one rendition's files, and fills in what the manifest will say of them.
class RenditionWriter final : public PacketWriter {
 public:
  struct Place {
    const PendingFolder& folder;
    const Container& container;
    int64_t segment_length;  // in microseconds
  };

  // It is either for `video` or for the one track of `contents`. What is referred to must outlive
  // it.
  RenditionWriter(Rendition& rendition, Place place, const AVCodecContext* video,
                  Contents contents);

  void write(Packet packet) override;

  // There must have been a packet.
  void finish() override;

 private:
  [[nodiscard]] bool is_text() const;
  void open(const AVPacket& first);
  void start_segment();
  void close_file();

  Rendition& rendition_;
  Place place_;
  const AVCodecContext* video_;
  Contents contents_;
  KeyframeSchedule schedule_;
  int stream_index_ = 0;
  File file_;
  std::unique_ptr<Muxer> muxer_;
};

}  // namespace gpuscale::cli

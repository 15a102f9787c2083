#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <memory>

#include "package/rendition_writer.hpp"
#include "write/pending_file.hpp"

namespace gpuscale::cli {

// An HLS or DASH manifest, and beside it a folder with a rendition for each rung and track.
class Package {
 public:
  // What is referred to must outlive the package. The length is in microseconds.
  Package(const std::filesystem::path& manifest, const OutputRules& rules,
          const Container& container, const Contents& contents, int64_t segment_length);

  // Adds a rung, which any thread may then open and write.
  OpenPacketWriter add_video(const Container& container);

  // For the packets of the contents' tracks.
  void write(Packet packet);

  // Gives all its names, once every rung is finished. False if it is skipped.
  bool commit();

 private:
  struct OpenTrack {
    Rendition rendition;
    std::unique_ptr<RenditionWriter> writer;
  };

  void open_track(const Track& track);
  Presentation finish_tracks();
  void write_manifest(const Presentation& presentation);

  std::filesystem::path path_;
  const OutputRules& rules_;
  const Container& container_;
  const Contents& contents_;
  int64_t segment_length_;
  PendingFile manifest_;  // before the folder, since it makes their parent
  PendingFolder folder_;
  std::deque<Rendition> videos_;
  std::map<int, OpenTrack> tracks_;  // by number, from a track's first packet on
};

}  // namespace gpuscale::cli

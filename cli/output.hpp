#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "av.hpp"
#include "container.hpp"
#include "pending_file.hpp"

namespace gpuscale::cli {

// A file being muxed: one encoded video stream, and streams copied from the input.
// Every packet must have its time_base set.
class Output {
 public:
  Output(const std::filesystem::path& path, const Container& container);

  // Call before start().
  void add_copy_of(const AVStream& stream);

  // Writes the header, and the copied packets that have been waiting for it.
  void start(const AVCodecContext& encoder);

  void write_video(Packet packet);

  // Drops an input packet whose stream was not added.
  void write_copy(Packet packet);

  // Without this, no file appears.
  void finish();

 private:
  void write(Packet packet, const AVStream& stream);

  PendingFile file_;
  Owned<AVFormatContext, avformat_free_context> context_;
  AVStream* video_ = nullptr;
  std::map<int, const AVStream*> copies_;  // by the input stream's index
  std::vector<Packet> waiting_;
  bool started_ = false;
};

}  // namespace gpuscale::cli

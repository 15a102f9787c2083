#pragma once

#include <memory>

#include "base/packet_spool.hpp"
#include "write/encoder.hpp"
#include "write/muxer.hpp"
#include "write/pending_file.hpp"

namespace gpuscale::cli {

// Encodes frames, and writes them beside the packets of the other tracks.
class FilmWriter {
 public:
  // What is referred to must outlive the writer. The caller closes the file.
  FilmWriter(const PendingFile& file, const Container& container, const EncoderSettings& settings,
             const Contents& contents);

  // For a film that has no file of its own, and gets no other track.
  FilmWriter(OpenPacketWriter open, const Container& container, const EncoderSettings& settings,
             const Contents& contents);

  void write(Frame frame);
  void write(Packet packet);

  // There must have been a frame.
  void finish();

 private:
  void encode(Frame frame);
  void open_output();

  OpenPacketWriter open_;
  const Container& container_;
  const EncoderSettings& settings_;
  const Contents& contents_;

  // The first frame says what to open. A header lists all tracks, so packets wait until those are
  // known, which may be at the end.
  bool awaits_tracks_ = false;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<PacketWriter> output_;
  PacketSpool waiting_;
};

}  // namespace gpuscale::cli

#pragma once

#include <memory>

#include "base/packet_spool.hpp"
#include "write/encoder.hpp"
#include "write/muxer.hpp"
#include "write/pending_file.hpp"

namespace gpuscale::cli {

// Encodes frames into a file, beside the packets of the other tracks.
class FilmWriter {
 public:
  // All must outlive the writer.
  FilmWriter(PendingFile& file, const Container& container, const EncoderSettings& settings,
             const Contents& contents);

  void write(Frame frame);
  void write(Packet packet);

  // Closes the file. There must have been a frame.
  void finish();

 private:
  void encode(Frame frame);
  void open_muxer();

  PendingFile& file_;
  const Container& container_;
  const EncoderSettings& settings_;
  const Contents& contents_;

  // The first frame says what to open. A header lists all tracks, so packets wait until those are
  // known, which may be at the end.
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Muxer> muxer_;
  PacketSpool waiting_;
};

}  // namespace gpuscale::cli

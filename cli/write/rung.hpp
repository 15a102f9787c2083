#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "base/bounded_queue.hpp"
#include "write/encoder_options.hpp"
#include "write/muxer.hpp"
#include "write/name_pattern.hpp"
#include "write/pending_file.hpp"

namespace gpuscale::cli {

// One output of a film, encoded on threads of its own: a file, or numbered pictures.
class Rung {
 public:
  // What is referred to must outlive the rung.
  struct Destination {
    NamePattern names;  // with no field left but {frame}
    const OutputRules& rules;
    const Container& container;
    const EncoderSettings& encoder;
    const Contents& contents;
    const SharedDevice& device;
    OpenPacketWriter open_rendition;  // in a package, in place of the names
  };

  Rung(Destination destination, const ThreadGroup& group);

  // Pictures are encoded on `threads` threads, and a film on one.
  void start(ThreadGroup& group, int threads);

  // Adding waits while the encoder is behind.
  void add(Frame frame);
  void add(Packet packet);

  // Ends the stream, which must have had a frame.
  void end() { queue_.close(); }

  // Gives the file its name, once the thread group has ended well. False if it is skipped.
  bool commit();

 private:
  struct Item {
    std::variant<Frame, Packet> content;
    int64_t number;
  };

  void write_film();
  void write_animation();
  void write_pictures();

  Destination to_;
  std::unique_ptr<PendingFile> file_;
  BoundedQueue<Item> queue_;
  int64_t frames_ = 0;
};

}  // namespace gpuscale::cli

#pragma once

#include <cstdio>
#include <deque>
#include <filesystem>
#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

// A queue of packets in bounded memory: beyond a few megabytes, they wait in a file with no name.
class PacketSpool {
 public:
  // The file goes in `folder`, or in the system's temporary one if that is empty.
  explicit PacketSpool(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  // Not after the first pop().
  void push(Packet packet);

  // Null once it is empty.
  Packet pop();

 private:
  void open();
  void write(const void* data, size_t bytes);
  void read(void* data, size_t bytes);
  void free_what_was_read();

  std::filesystem::path folder_;
  std::string failure_;
  std::deque<Packet> in_memory_;
  size_t bytes_ = 0;
  Owned<std::FILE, std::fclose> file_;
  size_t in_file_ = 0;
  bool is_rewound_ = false;
  off_t freed_ = 0;
};

}  // namespace gpuscale::cli

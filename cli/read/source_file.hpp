#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "base/av.hpp"
#include "base/descriptor.hpp"
#include "read/declarations.hpp"
#include "still/still_file.hpp"

namespace gpuscale::cli {

// Whether the path, or standard input for "-", is something whose bytes come only once.
bool is_pipe(const std::filesystem::path& path);

// An input's bytes for a demuxer, of which some can also be looked at again. A wait for a pipe ends
// with an interrupt, and a pipe itself ends when its recording is stopped.
class SourceFile {
 public:
  // The path is only a name: never a URL, and never a pattern. "-" is standard input.
  SourceFile(const std::filesystem::path& path, std::string failure);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  [[nodiscard]] AVIOContext* io() const { return io_.get(); }

  // Of a pipe, as far as it has been read.
  [[nodiscard]] int64_t size() const;

  // Those that there are. Of a pipe, only its first and its latest bytes are kept.
  [[nodiscard]] std::string bytes_at(int64_t position, int64_t count) const;

  [[nodiscard]] FileEnds ends() const;

  // Before any other read: the first bytes, which the demuxer will still get.
  std::string peek(int64_t count);

  // Likewise all of them. It must not outlive this.
  StillFile as_still();

  // How many of a pipe's latest bytes are kept.
  void keep_latest(size_t count) { kept_latest_ = count; }

 private:
  static constexpr size_t kKeptBytes = 64 << 10;

  int read_file(std::span<uint8_t> buffer);
  int read_pipe(std::span<uint8_t> buffer);
  int take_from_pipe(std::span<uint8_t> buffer);
  int wait_for_pipe();
  int64_t seek(int64_t offset, int whence);

  std::string failure_;
  Descriptor descriptor_;
  bool is_seekable_ = false;
  int64_t position_ = 0;
  int64_t stopped_at_ = 0;  // in microseconds
  std::string peeked_;
  size_t peeked_taken_ = 0;
  std::string first_;
  std::string latest_;
  size_t kept_latest_ = kKeptBytes;
  CustomFile io_;
};

}  // namespace gpuscale::cli

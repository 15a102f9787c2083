#include "read/source_file.hpp"

extern "C" {
#include <libavutil/time.h>
}

#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/interrupt.hpp"

namespace gpuscale::cli {
namespace {

constexpr int kBufferBytes = 32 << 10;

Descriptor open_for_reading(const std::filesystem::path& path, const std::string& failure) {
  // Without O_NONBLOCK, opening a FIFO would wait for its writer, deaf to interrupts.
  const int number = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_NONBLOCK);
  if (number == -1) throw AvError(failure, std::strerror(errno), AVERROR(errno));
  return Descriptor(number);
}

}  // namespace

bool is_pipe(const std::filesystem::path& path) {
  struct stat status {};
  return stat(path == "-" ? "/dev/stdin" : path.c_str(), &status) == 0 &&
         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode));
}

SourceFile::SourceFile(const std::filesystem::path& path, std::string failure)
    : failure_(std::move(failure)),
      descriptor_(open_for_reading(path, failure_)),
      is_seekable_(!is_pipe(path) && lseek(descriptor_.get(), 0, SEEK_CUR) == 0) {
  const auto read = [](void* opaque, uint8_t* data, int size) {
    auto& self = *static_cast<SourceFile*>(opaque);
    const std::span buffer(data, size);
    try {
      return self.is_seekable_ ? self.read_file(buffer) : self.read_pipe(buffer);
    } catch (const std::bad_alloc&) {
      return AVERROR(ENOMEM);
    }
  };
  const auto seek = [](void* self, int64_t offset, int whence) {
    return static_cast<SourceFile*>(self)->seek(offset, whence);
  };
  io_ = make_custom_file(kBufferBytes, this, read, is_seekable_ ? +seek : nullptr);
}

int64_t SourceFile::size() const {
  return is_seekable_ ? lseek(descriptor_.get(), 0, SEEK_END) : position_;
}

std::string SourceFile::bytes_at(int64_t position, int64_t count) const {
  if (position < 0 || position >= size()) return {};
  if (is_seekable_) {
    std::string bytes(std::min(count, size() - position), '\0');
    bytes.resize(
        check_errno(pread(descriptor_.get(), bytes.data(), bytes.size(), position), failure_));
    return bytes;
  }
  const int64_t in_latest = position - (position_ - std::ssize(latest_));
  if (in_latest >= 0) return latest_.substr(in_latest, count);
  return position < std::ssize(first_) ? first_.substr(position, count) : "";
}

FileEnds SourceFile::ends() const {
  constexpr int64_t kCount = kKeptBytes;
  return {bytes_at(0, kCount), bytes_at(std::max<int64_t>(size() - kCount, 0), kCount), size()};
}

int SourceFile::read_file(std::span<uint8_t> buffer) {
  const ssize_t count = pread(descriptor_.get(), buffer.data(), buffer.size(), position_);
  if (count <= 0) return count == 0 ? AVERROR_EOF : AVERROR(errno);
  position_ += count;
  return static_cast<int>(count);
}

std::string SourceFile::peek(int64_t count) {
  if (is_seekable_) return bytes_at(0, count);
  for (std::array<uint8_t, kBufferBytes> block{}; std::ssize(peeked_) < count;) {
    const int taken = take_from_pipe(block);
    if (taken == AVERROR_EOF) break;
    peeked_ += text_of(block.data(), check(taken, failure_));
  }
  return peeked_.substr(0, count);
}

StillFile SourceFile::as_still() {
  constexpr int64_t kMostFromAPipe = int64_t{2} << 30;
  return is_seekable_ ? StillFile(descriptor_.get(), size(), failure_)
                      : StillFile(peek(kMostFromAPipe));
}

int SourceFile::take_from_pipe(std::span<uint8_t> buffer) {
  ssize_t count = -1;
  while (count == -1) {
    if (const int result = wait_for_pipe(); result < 0) return result;
    count = read(descriptor_.get(), buffer.data(), buffer.size());
    if (count == -1 && errno != EAGAIN && errno != EINTR) return AVERROR(errno);
  }
  return count == 0 ? AVERROR_EOF : static_cast<int>(count);
}

int SourceFile::read_pipe(std::span<uint8_t> buffer) {
  const size_t copied =
      peeked_.copy(reinterpret_cast<char*>(buffer.data()), buffer.size(), peeked_taken_);
  peeked_taken_ += copied;
  const int count = copied != 0 ? static_cast<int>(copied) : take_from_pipe(buffer);
  if (count < 0) return count;

  position_ += count;
  const std::string_view bytes(reinterpret_cast<const char*>(buffer.data()), count);
  first_ += bytes.substr(0, kKeptBytes - first_.size());
  latest_ += bytes;
  if (latest_.size() > 2 * kept_latest_) latest_.erase(0, latest_.size() - kept_latest_);
  return count;
}

// Ctrl-C reaches the pipe's writer too, which gets a moment for its last bytes.
int SourceFile::wait_for_pipe() {
  constexpr int kMillisecondsOfSilence = 200;
  constexpr int64_t kLongestEnding = AV_TIME_BASE;
  while (!is_interrupted()) {
    const bool is_ending = LiveRecording::is_stopped();
    if (is_ending && stopped_at_ == 0) stopped_at_ = av_gettime_relative();
    pollfd wanted{descriptor_.get(), POLLIN, 0};
    const bool has_bytes = poll(&wanted, 1, kMillisecondsOfSilence) > 0;
    if (is_ending && (!has_bytes || av_gettime_relative() > stopped_at_ + kLongestEnding))
      return AVERROR_EOF;
    if (has_bytes) return 0;
  }
  return AVERROR_EXIT;
}

// libavformat asks only for the size, or for a position from the start.
int64_t SourceFile::seek(int64_t offset, int whence) {
  if (whence == AVSEEK_SIZE) return size();
  return whence == SEEK_SET && offset >= 0 ? position_ = offset : AVERROR(EINVAL);
}

}  // namespace gpuscale::cli

#include "subtitles/line_end_mender.hpp"

#include <algorithm>
#include <span>

namespace gpuscale::cli {
namespace {

constexpr int kBufferBytes = 32 << 10;

}  // namespace

LineEndMender::LineEndMender(AVIOContext& source)
    : source_(source),
      file_(make_custom_file(kBufferBytes, this, read, source.seekable != 0 ? seek : nullptr)) {}

int LineEndMender::read(void* opaque, uint8_t* bytes, int most) {
  auto& self = *static_cast<LineEndMender*>(opaque);
  const int count = avio_read(&self.source_, bytes, most);
  if (count <= 0) return count;
  const std::span block(bytes, count);
  // Pictures and UTF-16 have zeros.
  if (!self.has_bare_returns_)
    self.has_bare_returns_ =
        std::ranges::none_of(block, [](uint8_t byte) { return byte == '\n' || byte == 0; });
  if (*self.has_bare_returns_) std::ranges::replace(block, uint8_t{'\r'}, uint8_t{'\n'});
  return count;
}

int64_t LineEndMender::seek(void* opaque, int64_t offset, int whence) {
  AVIOContext* source = &static_cast<LineEndMender*>(opaque)->source_;
  return whence == AVSEEK_SIZE ? avio_size(source) : avio_seek(source, offset, whence);
}

}  // namespace gpuscale::cli

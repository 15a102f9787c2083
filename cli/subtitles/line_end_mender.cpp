#include "subtitles/line_end_mender.hpp"

#include <algorithm>

namespace gpuscale::cli {
namespace {

constexpr int kBufferBytes = 32 << 10;

}  // namespace

LineEndMender::LineEndMender(AVIOContext& source)
    : source_(source),
      file_(make_custom_file(kBufferBytes, this, read, source.seekable != 0 ? seek : nullptr)) {}

LineEndMender::LineEnds LineEndMender::line_ends_of(std::string_view start) {
  using namespace std::string_view_literals;
  const auto in_utf16 = [&](std::string_view line_feed, std::string_view carriage_return) {
    LineEnds ends{carriage_return, true};
    for (size_t at = 0; at < start.size(); at += 2)
      ends.are_bare_returns &= start.substr(at, 2) != line_feed;
    return ends;
  };
  if (start.starts_with("\xff\xfe")) return in_utf16("\n\0"sv, "\r\0"sv);
  if (start.starts_with("\xfe\xff")) return in_utf16("\0\n"sv, "\0\r"sv);
  // Pictures have zeros.
  return {"\r", start.find_first_of("\n\0"sv) == std::string_view::npos};
}

int LineEndMender::read(void* opaque, uint8_t* bytes, int most) {
  auto& self = *static_cast<LineEndMender*>(opaque);
  const int count = avio_read(&self.source_, bytes, most);
  if (count <= 0) return count;
  if (!self.ends_) self.ends_ = line_ends_of(as_text(bytes, count));
  if (!self.ends_->are_bare_returns) return count;
  const size_t unit = self.ends_->carriage_return.size();
  const std::string_view block = as_text(bytes, count);
  for (size_t at = (avio_tell(&self.source_) - count) % unit; at < block.size(); at += unit) {
    if (block.substr(at, unit) == self.ends_->carriage_return)
      std::replace(bytes + at, bytes + at + unit, uint8_t{'\r'}, uint8_t{'\n'});
  }
  return count;
}

int64_t LineEndMender::seek(void* opaque, int64_t offset, int whence) {
  AVIOContext* source = &static_cast<LineEndMender*>(opaque)->source_;
  return whence == AVSEEK_SIZE ? avio_size(source) : avio_seek(source, offset, whence);
}

}  // namespace gpuscale::cli

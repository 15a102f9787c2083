#include "jpeg/segments.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"

namespace gs::jpeg {
namespace {

bool stands_alone(int code) {
  return code == marker::kTemporary ||
         (code >= marker::kFirstRestart && code <= marker::kLastRestart);
}

}  // namespace

Bytes Fields::take(size_t count) {
  if (count > rest_.size()) throw damaged("a segment of the JPEG is too short for its content");
  const Bytes taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

int Fields::word() {
  const Bytes bytes = take(2);
  return bytes[0] << 8 | bytes[1];
}

std::optional<Bytes> Segment::application(int number, std::string_view label) const {
  const std::string_view text(reinterpret_cast<const char*>(body.data()), body.size());
  if (marker != marker::kFirstApplication + number || !text.starts_with(label)) return std::nullopt;
  return body.subspan(label.size());
}

Segments::Segments(Bytes file) {
  if (file.size() < 2 || file[0] != 0xFF || file[1] != marker::kStartOfImage)
    throw damaged("not a JPEG: the data does not start with FF D8");
  rest_ = file.subspan(2);
}

std::optional<int> Segments::next_marker() {
  while (rest_.size() >= 2) {
    const auto* found =
        static_cast<const uint8_t*>(std::memchr(rest_.data(), 0xFF, rest_.size() - 1));
    if (found == nullptr) break;
    rest_ = rest_.subspan(found + 1 - rest_.data());
    const int code = rest_[0];
    if (code == 0 || code == 0xFF || stands_alone(code)) continue;
    rest_ = rest_.subspan(1);
    return code;
  }
  return std::nullopt;
}

std::optional<Segment> Segments::next() {
  const std::optional<int> code = next_marker();
  if (!code || *code == marker::kEndOfImage) return std::nullopt;
  constexpr int kLengthBytes = 2;  // which the length counts
  const size_t length =
      std::max(rest_.size() < kLengthBytes ? 0 : Fields(rest_).word(), kLengthBytes);
  is_cut_ = length > rest_.size();
  if (is_cut_) return std::nullopt;
  const Segment segment{*code, rest_.first(length).subspan(kLengthBytes)};
  rest_ = rest_.subspan(length);
  return segment;
}

}  // namespace gs::jpeg

#include "read/declarations.hpp"

#include <algorithm>
#include <bit>

namespace gpuscale::cli {
namespace {

using namespace std::string_view_literals;

enum class ByteOrder { kLittle, kBig };

// The number that lies `skip` bytes after the first `mark`. Empty if it is not there.
std::optional<uint64_t> number_after(std::string_view bytes, std::string_view mark, size_t skip,
                                     size_t size, ByteOrder order) {
  const size_t found = bytes.find(mark);
  if (found == std::string_view::npos || found + mark.size() + skip + size > bytes.size())
    return std::nullopt;
  std::string digits(bytes.substr(found + mark.size() + skip, size));
  if (order == ByteOrder::kLittle) std::ranges::reverse(digits);
  uint64_t number = 0;
  for (const unsigned char digit : digits) number = number << 8 | digit;
  return number;
}

// At least. A file that was written to a pipe says 0, or all ones.
uint64_t declared_size(std::string_view type, std::string_view head) {
  if (head.starts_with("RIFF")) {
    const uint64_t size = number_after(head, "RIFF", 0, 4, ByteOrder::kLittle).value_or(0);
    return size != UINT32_MAX ? size : 0;
  }
  if (type == "sunrast_pipe") return number_after(head, "", 16, 4, ByteOrder::kBig).value_or(0);
  if (head.starts_with("FWS"))
    return number_after(head, "FWS", 1, 4, ByteOrder::kLittle).value_or(0);
  if (type == "flv") {
    const auto size = std::bit_cast<double>(
        number_after(head, "\0\10filesize\0"sv, 0, 8, ByteOrder::kBig).value_or(0));
    return size > 0 && size < 0x1p60 ? static_cast<uint64_t>(size) : 0;
  }
  if (type == "asf") {
    constexpr auto kFileProperties =
        "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11\x8e\xe4\x00\xc0\x0c\x20\x53\x65"sv;
    const bool is_live =
        number_after(head, kFileProperties, 72, 1, ByteOrder::kLittle).value_or(1) % 2 != 0;
    return is_live ? 0 : number_after(head, kFileProperties, 24, 8, ByteOrder::kLittle).value_or(0);
  }
  return 0;
}

// Its header has a flag for that, and a table of the sizes that follow.
bool is_whole_last_page(std::string_view page) {
  constexpr size_t kHeaderBytes = 27;
  constexpr int kEndsStream = 4;
  if (page.size() < kHeaderBytes || (page[5] & kEndsStream) == 0) return false;
  const size_t count = static_cast<uint8_t>(page[kHeaderBytes - 1]);
  size_t size = kHeaderBytes + count;
  for (const unsigned char part : page.substr(kHeaderBytes, count)) size += part;
  return size <= page.size();
}

bool lacks_end_mark(std::string_view type, std::string_view tail) {
  if (type == "png_pipe" || type == "apng") return tail.find("IEND") == std::string_view::npos;
  if (type == "qoi_pipe") return !tail.ends_with("\0\0\0\0\0\0\0\1"sv);
  if (type == "j2k_pipe" || type == "jpegls_pipe")
    return tail.find("\xff\xd9") == std::string_view::npos;
  return type == "ogg" &&
         !is_whole_last_page(tail.substr(std::min(tail.rfind("OggS"), tail.size())));
}

// Those whose last bytes are never padding, or pixels as they are.
bool never_ends_in_zeros(std::string_view type) {
  return type == "gif" || type == "mpegts" || type == "mpeg" || type == "ogg" || type == "nut" ||
         type == "mxf" || type == "flv" || type == "ivf" || type == "h264" || type == "hevc";
}

constexpr size_t kMostPadding = 2048;

size_t zeros_at_end(std::string_view tail) {
  return tail.size() - (tail.find_last_not_of('\0') + 1);
}

}  // namespace

bool has_odd_end(std::string_view type, std::string_view tail) {
  if (type == "gif") return !tail.ends_with(';');
  // Its index ends with its own size in eight bytes, and a checksum.
  if (type == "nut")
    return tail.size() < 12 || !tail.substr(tail.size() - 12).starts_with("\0\0\0\0"sv);
  return zeros_at_end(tail) > kMostPadding;
}

std::string find_shortfall(std::string_view type, const FileEnds& file) {
  const uint64_t declared = declared_size(type, file.head);
  if (declared > static_cast<uint64_t>(file.size)) {
    return "it has " + std::to_string(file.size) + " bytes of " + std::to_string(declared);
  }
  constexpr int64_t kNtscDvFrame = 120'000;
  constexpr int64_t kPalDvFrame = 144'000;
  if (type == "dv" && file.size % kNtscDvFrame != 0 && file.size % kPalDvFrame != 0)
    return "it ends within a frame";
  if (never_ends_in_zeros(type) && zeros_at_end(file.tail) > kMostPadding)
    return "it ends in zeros, as an unfinished download does";
  return lacks_end_mark(type, file.tail) ? "the mark of its end is missing" : "";
}

std::optional<int> find_play_count(std::string_view type, std::string_view head) {
  std::optional<uint64_t> plays;
  if (type == "gif") {
    const auto repeats = number_after(head, "NETSCAPE2.0\3\1", 0, 2, ByteOrder::kLittle);
    plays = repeats == 0 ? 0 : repeats.value_or(0) + 1;
  } else if (type == "apng") {
    plays = number_after(head, "acTL", 4, 4, ByteOrder::kBig);
  }
  if (!plays) return std::nullopt;
  return static_cast<int>(std::min<uint64_t>(*plays, UINT16_MAX));
}

}  // namespace gpuscale::cli

#include "still/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace gpuscale::cli {
namespace {

int keep_first(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format,
               va_list arguments) {
  std::array<char, 256> text{};
  auto& first = *static_cast<std::string*>(kept);
  if (first.empty() && std::vsnprintf(text.data(), text.size(), format, arguments) > 0) {
    const std::string_view whole = text.data();
    first = whole.substr(
        std::min(whole.find_first_not_of(": "), whole.size()));  // it may start with an empty name
  }
  return 1;
}

}  // namespace

std::string_view TiffFile::bytes(uint32_t tag) const {
  uint32_t size = 0;
  const void* data = nullptr;
  return TIFFGetField(get(), tag, &size, &data) != 0 ? text_of(data, size) : "";
}

void TiffFile::open(const char* mode) {
  constexpr tmsize_t kMostBytesAtOnce = tmsize_t{2} << 30;
  const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(allocated(TIFFOpenOptionsAlloc()));
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kMostBytesAtOnce);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(),
      [](TIFF* tiff, void* opaque, const char* module, const char* format, va_list arguments) {
        auto& self = *static_cast<TiffFile*>(opaque);
        self.has_unlisted_samples_ |= std::string_view(format).starts_with("Sum of Photometric");
        return keep_first(tiff, &self.warning_, module, format, arguments);
      },
      this);
  tiff_.reset(TIFFClientOpenExt(
      "", mode, this,
      [](void* self, void* data, tmsize_t count) {
        return static_cast<TiffFile*>(self)->read(
            {static_cast<char*>(data), static_cast<size_t>(count)});
      },
      [](void* self, void* data, tmsize_t count) {
        return static_cast<TiffFile*>(self)->write(text_of(data, count));
      },
      [](void* opaque, toff_t offset, int whence) -> toff_t {
        auto& self = *static_cast<TiffFile*>(opaque);
        offset += whence == SEEK_CUR ? self.position_ : whence == SEEK_END ? self.size() : 0;
        self.position_ = static_cast<int64_t>(offset);
        return offset;
      },
      [](void*) { return 0; },
      [](void* self) -> toff_t { return static_cast<TiffFile*>(self)->size(); }, nullptr, nullptr,
      options.get()));
}

tmsize_t TiffFile::read(std::span<char> buffer) {
  if (position_ < 0 || position_ >= size()) return 0;
  const auto count =
      input_ != nullptr
          ? input_->read_at(position_, buffer)
          : static_cast<int64_t>(output_->copy(buffer.data(), buffer.size(), position_));
  position_ += std::max<int64_t>(count, 0);
  return count;
}

tmsize_t TiffFile::write(std::string_view bytes) {
  try {
    output_->resize(std::max(output_->size(), position_ + bytes.size()));
  } catch (const std::exception&) {
    return -1;
  }
  position_ += static_cast<int64_t>(bytes.copy(output_->data() + position_, bytes.size()));
  return std::ssize(bytes);
}

}  // namespace gpuscale::cli

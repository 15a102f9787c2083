#include "still/still_file.hpp"

#include <sys/mman.h>

#include "base/av.hpp"
#include "base/descriptor.hpp"

namespace gpuscale::cli {

int64_t StillFile::read_at(int64_t position, std::span<char> buffer) const noexcept {
  if (position < 0 || position >= size_) return 0;
  if (descriptor_ == -1)
    return static_cast<int64_t>(contents_.copy(buffer.data(), buffer.size(), position));
  int64_t done = 0;
  while (done < std::ssize(buffer)) {
    const ssize_t count = pread(descriptor_, &buffer[done], buffer.size() - done, position + done);
    if (count <= 0) return count < 0 ? -1 : done;
    done += count;
  }
  return done;
}

std::string_view StillFile::contents() {
  constexpr int64_t kLargest = int64_t{4} << 30;
  if (size_ > kLargest) throw AvError(failure_ + ": only a TIFF may have more than 4 GiB");
  if (contents_.empty()) {
    std::string bytes(size_, '\0');
    bytes.resize(check_errno(read_at(0, bytes), failure_));
    contents_ = std::move(bytes);
  }
  return contents_;
}

std::string_view StillFile::mapped() {
  constexpr int64_t kMostToRead = 1 << 20;
  if (descriptor_ == -1 || size_ <= kMostToRead) return contents();
  if (!mapping_) {
    void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor_, 0);
    if (start == MAP_FAILED) return contents();
    mapping_ = {start, [size = size_](void* own) { munmap(own, size); }};
  }
  return text_of(mapping_.get(), size_);
}

}  // namespace gpuscale::cli

#include "cuda/launch/tables.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"

namespace gs::cuda {

size_t Tables::append(std::span<const std::byte> bytes) {
  constexpr size_t kUsuallyEnough = 4 << 20;  // growing would touch each page several times
  bytes_.reserve(kUsuallyEnough);
  const size_t offset = bytes_.size();
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  bytes_.resize(round_up(bytes_.size(), kAlignment));
  return offset;
}

void Tables::move_to(std::byte* staging, CUdeviceptr on_device) {
  std::ranges::copy(bytes_, staging);
  for (const Link& link : links_) {
    const CUdeviceptr address = on_device + link.offset;
    static_assert(sizeof address == sizeof(void*));
    std::memcpy(link.pointer, &address, sizeof address);
  }
  *this = {};
}

}  // namespace gs::cuda

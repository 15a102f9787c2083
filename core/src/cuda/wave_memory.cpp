#include "cuda/wave_memory.hpp"

namespace gs::cuda {
namespace {

using jpeg::Zone;

constexpr size_t kAlignment = 128;

// With some to spare, so that the frames of a stream do not make it grow again and again.
template <class Memory, class Allocate>
void grow(Memory& memory, size_t& capacity, size_t needed, Allocate allocate) {
  if (needed <= capacity) return;
  capacity = 0;
  memory = {};
  constexpr size_t kMostSpare = 32 << 20;
  const size_t bytes = needed + std::min(needed / 2, kMostSpare);
  memory = allocate(bytes);
  capacity = bytes;
}

}  // namespace

jpeg::Allocate WaveMemory::hand_out() {
  for (Region& each : regions_) each.used = 0;
  return [this](Zone zone, size_t bytes) {
    Region& from = regions_[static_cast<int>(zone)];
    const size_t offset = std::exchange(from.used, from.used + round_up(bytes, kAlignment));
    return jpeg::Buffer{reinterpret_cast<uint8_t*>(from.host + offset),
                        reinterpret_cast<uint8_t*>(from.device + offset)};
  };
}

jpeg::Allocate WaveMemory::measure() {
  // Not null, because the layout does arithmetic on them.
  for (Region& each : regions_) each.host = each.device = kAlignment;
  return hand_out();
}

jpeg::Allocate WaveMemory::reserve() {
  constexpr Zone kOnHost[] = {Zone::kUpload, Zone::kDownload, Zone::kFlags};
  constexpr Zone kOnDevice[] = {Zone::kUpload, Zone::kDownload, Zone::kZeroed, Zone::kScratch};
  const auto place = [&](const auto& zones, auto Region::*side, uintptr_t address) {
    for (const Zone zone : zones) {
      regions_[static_cast<int>(zone)].*side = address;
      address += region(zone).used;
    }
    return address;
  };
  const size_t needed = place(kOnDevice, &Region::device, 0);
  most_needed_ = std::max(most_needed_, needed);
  grow(device_, device_bytes_, needed,
       [&](size_t bytes) { return allocate_on_device(context_, bytes); });
  grow(pinned_, pinned_bytes_, place(kOnHost, &Region::host, 0),
       [&](size_t bytes) { return allocate_pinned(context_, bytes); });
  place(kOnDevice, &Region::device, device_.get());
  place(kOnHost, &Region::host, reinterpret_cast<uintptr_t>(pinned_.get()));
  // Kernels reach pinned memory by the host's address.
  regions_[static_cast<int>(Zone::kFlags)].device = region(Zone::kFlags).host;
  return hand_out();
}

void WaveMemory::trim() {
  constexpr size_t kAlwaysKept = 128 << 20;
  if (device_bytes_ <= std::max(kAlwaysKept, 8 * std::exchange(most_needed_, 0))) return;
  device_ = {};
  pinned_ = {};
  device_bytes_ = pinned_bytes_ = 0;
}

void WaveMemory::clear(CUstream stream) const {
  const Region& zeroed = region(Zone::kZeroed);
  if (zeroed.used == 0) return;
  check(driver().cuMemsetD32Async(zeroed.device, 0, zeroed.used / 4, stream),
        "clear device memory");
}

void WaveMemory::upload(CUstream stream) const {
  const Region& data = region(Zone::kUpload);
  if (data.used == 0) return;
  check(driver().cuMemcpyHtoDAsync(data.device, reinterpret_cast<void*>(data.host), data.used,
                                   stream),
        "upload a JPEG");
}

void WaveMemory::download(CUstream stream) const {
  const Region& data = region(Zone::kDownload);
  if (data.used == 0) return;
  check(driver().cuMemcpyDtoHAsync(reinterpret_cast<void*>(data.host), data.device, data.used,
                                   stream),
        "download a picture");
}

}  // namespace gs::cuda

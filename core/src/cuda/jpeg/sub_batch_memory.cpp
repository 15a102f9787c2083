#include "cuda/jpeg/sub_batch_memory.hpp"

#include <algorithm>

namespace gs::cuda {

using jpeg::Zone;

constexpr size_t kAlwaysKept = 128 << 20;

size_t SubBatchMemory::total(size_t Region::*size) const {
  size_t bytes = 0;
  for (const Region& each : regions_) bytes += each.*size;
  return bytes;
}

jpeg::Allocate SubBatchMemory::hand_out() {
  most_used_ = std::max(most_used_, total(&Region::used));
  for (Region& each : regions_) each.used = 0;
  return [this](Zone zone, size_t bytes) {
    Region& from = regions_[static_cast<int>(zone)];
    const size_t offset = std::exchange(from.used, from.used + round_up(bytes, kAlignment));
    return jpeg::Buffer{reinterpret_cast<uint8_t*>(from.host + offset),
                        reinterpret_cast<uint8_t*>(from.device + offset)};
  };
}

bool SubBatchMemory::has_room() const {
  return std::ranges::all_of(regions_,
                             [](const Region& each) { return each.used <= each.capacity; });
}

void SubBatchMemory::grow() {
  // With some to spare, so that the frames of a stream do not make it grow again and again.
  constexpr size_t kMostSpare = 32 << 20;
  auto grown = regions_;
  for (Region& each : grown) {
    if (each.used <= each.capacity) continue;
    const size_t spare = std::min(each.used, std::max(kMostSpare, each.capacity));
    each.capacity = round_up(each.used + spare, kAlignment);
  }

  constexpr Zone kOnHost[] = {Zone::kUpload, Zone::kDownload, Zone::kFlags};
  constexpr Zone kOnDevice[] = {Zone::kUpload, Zone::kDownload, Zone::kZeroed, Zone::kScratch};
  const auto place = [&](const auto& zones, auto Region::*side, uintptr_t address) {
    for (const Zone zone : zones) {
      grown[static_cast<int>(zone)].*side = address;
      address += grown[static_cast<int>(zone)].capacity;
    }
    return address;
  };
  // Freeing waits for all of the GPU's work, and a walk of progressive scans is long.
  if (total(&Region::capacity) <= kAlwaysKept) {
    outgrown_.emplace_back(std::move(device_), std::move(pinned_));
    regions_ = {};
  } else {
    release();
  }
  device_ = allocate_on_device(context_, place(kOnDevice, &Region::device, 0));
  pinned_ = allocate_pinned(context_, place(kOnHost, &Region::host, 0));
  place(kOnDevice, &Region::device, device_.get());
  place(kOnHost, &Region::host, reinterpret_cast<uintptr_t>(pinned_.get()));
  // Kernels reach pinned memory by the host's address.
  Region& flags = grown[static_cast<int>(Zone::kFlags)];
  flags.device = flags.host;
  regions_ = grown;
}

void SubBatchMemory::release() {
  regions_ = {};
  device_ = {};
  pinned_ = {};
  outgrown_.clear();
}

void SubBatchMemory::trim() {
  constexpr int kBatchesToWait = 8;
  const size_t most_used = std::max(std::exchange(most_used_, 0), total(&Region::used));
  for (Region& each : regions_) each.used = 0;
  const bool is_too_large = total(&Region::capacity) > std::max(kAlwaysKept, 8 * most_used);
  small_batches_ = is_too_large ? small_batches_ + 1 : 0;
  if (small_batches_ == kBatchesToWait) release();
}

void SubBatchMemory::clear(CUstream stream) const {
  // A download includes padding, which no step writes.
  for (const Zone zone : {Zone::kZeroed, Zone::kDownload})
    clear_on_device(region(zone).device, region(zone).used, stream);
}

void SubBatchMemory::upload(CUstream stream) const {
  const Region& data = region(Zone::kUpload);
  if (data.used == 0) return;
  check(driver().cuMemcpyHtoDAsync(data.device, reinterpret_cast<void*>(data.host), data.used,
                                   stream),
        "upload a JPEG");
}

void SubBatchMemory::download(CUstream stream) const {
  const Region& data = region(Zone::kDownload);
  if (data.used == 0) return;
  check(driver().cuMemcpyDtoHAsync(reinterpret_cast<void*>(data.host), data.device, data.used,
                                   stream),
        "download a picture");
}

}  // namespace gs::cuda

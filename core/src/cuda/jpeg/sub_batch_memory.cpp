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
    const uintptr_t host = zone == Zone::kUpload ? upload_on_host() : from.host;
    return jpeg::Buffer{reinterpret_cast<uint8_t*>(host + offset),
                        reinterpret_cast<uint8_t*>(from.device + offset)};
  };
}

uintptr_t SubBatchMemory::upload_on_host() const {
  return hands_out_ordinary_ ? reinterpret_cast<uintptr_t>(ordinary_.get())
                             : region(Zone::kUpload).host;
}

bool SubBatchMemory::fits() const {
  return std::ranges::all_of(regions_,
                             [](const Region& each) { return each.used <= each.capacity; }) &&
         (has_ordinary_upload() || region(Zone::kUpload).used <= pinned_upload_bytes_);
}

bool SubBatchMemory::has_room() const {
  return fits() && hands_out_ordinary_ == has_ordinary_upload();
}

void SubBatchMemory::make_room() {
  const bool needs_ordinary = has_ordinary_upload();
  if (!fits()) grow();
  if (needs_ordinary && !ordinary_)
    ordinary_ = std::make_unique_for_overwrite<uint8_t[]>(region(Zone::kUpload).capacity);
  hands_out_ordinary_ = needs_ordinary;
}

void SubBatchMemory::grow() {
  // Each growth holds up the launches of all threads. So every region gets plenty to spare, also
  // those that still fit.
  constexpr size_t kLeastSpare = 256 << 10;
  constexpr size_t kMostSpare = 32 << 20;
  Regions least = regions_;
  Regions plenty = regions_;
  for (Region& each : least) each.capacity = each.used + kAlignment;
  for (Region& each : plenty) {
    const size_t spare =
        std::clamp(3 * each.used, kLeastSpare, std::max(kMostSpare, each.used / 3));
    each.capacity = std::max(each.capacity, round_up(each.used + spare, kAlignment));
  }
  const bool pins_upload = !has_ordinary_upload();

  // Freeing waits for all of the GPU's work, and a walk of progressive scans is long.
  constexpr size_t kMostToLeave = 4 * kAlwaysKept;
  outgrown_.emplace_back(std::move(device_), std::move(pinned_));
  outgrown_bytes_ += total(&Region::capacity);
  forget();
  if (outgrown_bytes_ > kMostToLeave) release();
  try {
    allocate(plenty, pins_upload);
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_OUT_OF_MEMORY) throw;
    release();
    allocate(least, pins_upload);
  }
}

void SubBatchMemory::allocate(Regions grown, bool pins_upload) {
  const size_t pinned_upload_bytes =
      pins_upload
          ? std::min(grown[static_cast<int>(Zone::kUpload)].capacity, largest_pinned_upload_)
          : 0;
  constexpr Zone kOnHost[] = {Zone::kDownload, Zone::kFlags};
  constexpr Zone kOnDevice[] = {Zone::kUpload, Zone::kDownload, Zone::kZeroed, Zone::kScratch};
  const auto place = [&](const auto& zones, auto Region::*side, uintptr_t address) {
    for (const Zone zone : zones) {
      grown[static_cast<int>(zone)].*side = address;
      address += grown[static_cast<int>(zone)].capacity;
    }
    return address;
  };
  DeviceMemory device = allocate_on_device(context_, place(kOnDevice, &Region::device, 0));
  pinned_ = allocate_pinned(context_, place(kOnHost, &Region::host, pinned_upload_bytes));
  device_ = std::move(device);
  place(kOnDevice, &Region::device, device_.get());
  grown[static_cast<int>(Zone::kUpload)].host =
      place(kOnHost, &Region::host, reinterpret_cast<uintptr_t>(pinned_.get()));
  pinned_upload_bytes_ = pinned_upload_bytes;
  // Kernels reach pinned memory by the host's address.
  Region& flags = grown[static_cast<int>(Zone::kFlags)];
  flags.device = flags.host;
  regions_ = grown;
}

void SubBatchMemory::forget() {
  regions_ = {};
  pinned_upload_bytes_ = 0;
  ordinary_.reset();
  hands_out_ordinary_ = false;
}

void SubBatchMemory::release() {
  forget();
  device_ = {};
  pinned_ = {};
  outgrown_.clear();
  outgrown_bytes_ = 0;
}

void SubBatchMemory::trim() {
  constexpr int kBatchesToWait = 1000;
  const size_t most_used = std::max(std::exchange(most_used_, 0), total(&Region::used));
  for (Region& each : regions_) each.used = 0;
  const bool is_too_large =
      total(&Region::capacity) + outgrown_bytes_ > std::max(kAlwaysKept, 8 * most_used);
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
  check(driver().cuMemcpyHtoDAsync(data.device, reinterpret_cast<void*>(upload_on_host()),
                                   data.used, stream),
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

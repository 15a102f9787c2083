// The buffers of one wave of JPEGs at a time.
#pragma once

#include <array>

#include "cuda/resources.hpp"
#include "jpeg/wave.hpp"

namespace gs::cuda {

class WaveMemory {
 public:
  explicit WaveMemory(CUcontext context) : context_(context) {}

  // A wave is laid out twice: first with this, and then with reserve()'s.
  jpeg::Allocate measure();
  jpeg::Allocate reserve();

  // Gives back large buffers that no wave since the last call has had much use for. None may be in
  // flight.
  void trim();

  void clear(CUstream stream) const;
  void upload(CUstream stream) const;
  void download(CUstream stream) const;

 private:
  struct Region {
    size_t used = 0;
    uintptr_t host = 0;
    CUdeviceptr device = 0;
  };

  jpeg::Allocate hand_out();
  const Region& region(jpeg::Zone zone) const { return regions_[static_cast<int>(zone)]; }

  CUcontext context_;
  std::array<Region, jpeg::kZones> regions_;
  size_t pinned_bytes_ = 0;
  size_t device_bytes_ = 0;
  size_t most_needed_ = 0;  // on the device, since trim()
  PinnedMemory pinned_;
  DeviceMemory device_;
};

}  // namespace gs::cuda

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "base/av.hpp"
#include "base/options.hpp"
#include "base/semaphore.hpp"

namespace gpuscale::cli {

// Roughly the memory that a picture takes: as it is decoded and prepared, and each output likewise.
struct Footprint {
  int64_t on_host = 0;
  int64_t on_device = 0;

  Footprint(const AVCodecParameters& picture, const std::vector<Options>& rungs, bool is_for_gpu,
            bool makes_jpegs);
};

// The memory for all the pictures that are being worked on. One that needs more is done alone.
class PictureBudget {
 public:
  // `device_bytes` is called once, when the first picture needs a GPU.
  explicit PictureBudget(std::function<int64_t()> device_bytes)
      : device_(std::async(std::launch::deferred, [ask = std::move(device_bytes)] {
          return std::make_unique<Semaphore>(ask());
        })) {}

  struct Permit {
    std::shared_ptr<void> on_host;
    std::shared_ptr<void> on_device;
  };

  [[nodiscard]] Permit acquire(const Footprint& picture) {
    return {host_.acquire(picture.on_host),
            picture.on_device != 0 ? device_.get()->acquire(picture.on_device) : nullptr};
  }

  // How many such pictures it holds.
  [[nodiscard]] size_t room_for(const Footprint& picture) const {
    const int64_t on_host = host_.total() / std::max<int64_t>(picture.on_host, 1);
    return picture.on_device != 0 ? std::min(on_host, device_.get()->total() / picture.on_device)
                                  : on_host;
  }

 private:
  Semaphore host_{int64_t{1} << 30};
  std::shared_future<std::unique_ptr<Semaphore>> device_;
};

}  // namespace gpuscale::cli

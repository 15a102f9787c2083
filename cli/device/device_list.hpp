#pragma once

#include <future>
#include <gpuscale/gpuscale.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "base/options.hpp"
#include "device/gatherer.hpp"
#include "device/lanes.hpp"
#include "device/slab_allocator.hpp"

namespace gpuscale::cli {

// One GPU's context, or the CPU's threads. All the workers on it share it.
class SharedDevice : public Device {
 public:
  explicit SharedDevice(const Options& options);

  [[nodiscard]] bool is_gpu() const { return context() != nullptr; }
  [[nodiscard]] const std::string& name() const { return name_; }  // "cpu" or "cuda:0"

  // How many videos it decodes at once at full speed. Software decoders have threads of their own.
  [[nodiscard]] int video_decoders() const;

  // On a GPU, these go into batches with those of other threads. A progressive batch takes long, so
  // it holds no other kind.
  JpegOutcome decode_jpeg(const gpuscale_jpeg_job& job, bool is_progressive) const;
  void scale(const gpuscale_run_job& job) const { scalings_.run(job); }
  JpegOutcome encode_jpeg(const gpuscale_jpeg_encoding& job) const { return encodes_.run(job); }

  void expect_progressive_batches_of(size_t jobs) const {
    progressive_decodes_.fill_batches_to(jobs);
  }

  // On a GPU: device memory, or pinned.
  [[nodiscard]] std::shared_ptr<uint8_t> allocate(gpuscale_memory memory, size_t bytes) const {
    return (memory == GPUSCALE_MEMORY_DEVICE ? device_slabs_ : pinned_slabs_).take(bytes);
  }

  [[nodiscard]] std::shared_ptr<const Stream> shared_stream() const { return shared_stream_; }

  // What a run may fill with frames on a GPU.
  [[nodiscard]] size_t bytes_for_frames() const;

 private:
  mutable Gatherer<DecodingLane> decodes_;
  mutable Gatherer<DecodingLane> progressive_decodes_;
  mutable Gatherer<ScalingLane> scalings_;
  mutable Gatherer<EncodingLane> encodes_;
  mutable SlabAllocator device_slabs_;
  mutable SlabAllocator pinned_slabs_;
  std::shared_ptr<const Stream> shared_stream_ = std::make_shared<Stream>(*this);
  mutable std::once_flag loaded_encoder_;
  std::string name_;
  mutable std::once_flag counted_;
  mutable int video_decoders_ = 1;
};

// With neither, the core's default is used.
struct GpuChoice {
  bool all = false;
  std::vector<int> indices;
};

// The devices that a run works on. Starting CUDA is slow, so it waits for the first use.
class DeviceList {
 public:
  // `warn` is told once if the CPU has to stand in.
  DeviceList(Options options, GpuChoice gpus, Warn warn);

  // Opens the devices in the background. For before any other thread uses this.
  void start_early();

  // Both throw FatalError if a GPU that was asked for cannot be had.
  size_t count();
  const SharedDevice& of_worker(size_t worker);

  // Whether the options leave the choice between the CPU and a GPU open.
  [[nodiscard]] bool may_choose() const;

 private:
  using List = std::vector<std::unique_ptr<SharedDevice>>;

  [[nodiscard]] List open() const;
  const List& opened();

  Options options_;
  GpuChoice gpus_;
  Warn warn_;
  std::once_flag warned_;
  std::shared_future<List> list_;
};

}  // namespace gpuscale::cli

#include "device/device_list.hpp"

#include <ffnvcodec/dynlink_loader.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/errors.hpp"

namespace gpuscale::cli {
namespace {

// Empty where there is none, which opening the default device then reports.
std::vector<int> every_gpu() {
  int32_t count = 0;
  if (gpuscale_gpu_count(&count) != GPUSCALE_OK) return {};
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

int gpu_index(const Options& options) { return static_cast<int>(number_of(options, "device")); }

// NVDEC's library would otherwise spin on a core while it waits.
Device open_with_sleeping_waits(const Options& options) {
  if (word_of(options, "backend") != "cpu" && gpu_index(options) < std::ssize(every_gpu())) {
    gpuscale::check(gpuscale_gpu_make_waits_sleep(gpu_index(options)));
  }
  return Device(options);
}

// At least 1, even where the driver does not say.
int count_nvdec_engines(const Device& gpu) {
  CuvidFunctions* loaded = nullptr;
  if (cuvid_load_functions(&loaded, nullptr) != 0) return 1;
  const Owned<CuvidFunctions, cuvid_free_functions> cuvid(loaded);
  if (cuvid->cuvidGetDecoderCaps == nullptr) return 1;

  if (gpuscale_device_push_context(gpu.get()) != GPUSCALE_OK) return 1;
  const Owned<const gpuscale_device, gpuscale_device_pop_context> current(gpu.get());
  CUVIDDECODECAPS caps{};
  caps.eCodecType = cudaVideoCodec_H264;
  caps.eChromaFormat = cudaVideoChromaFormat_420;
  return cuvid->cuvidGetDecoderCaps(&caps) == CUDA_SUCCESS ? std::max<int>(caps.nNumNVDECs, 1) : 1;
}

// Enough that the GPU has work while others fill their batches. The CPU gains nothing by batches.
constexpr int kLanesOnAGpu = 4;

constexpr size_t kLargestDeviceSlab = size_t{256} << 20;
constexpr size_t kLargestPinnedSlab = size_t{16} << 20;  // pinning takes its time for each page

size_t lanes_on(const Device& device) {
  return device.context() != nullptr ? kLanesOnAGpu : SIZE_MAX;
}

Options for_a_coder(Options options) {
  return options.set_numbers("threads", {std::ceil(1.0 * gpuscale_core_count() / kLanesOnAGpu)});
}

}  // namespace

SharedDevice::SharedDevice(const Options& options)
    : Device(open_with_sleeping_waits(options)),
      decodes_(*this, for_a_coder(options), lanes_on(*this)),
      progressive_decodes_(*this, options, lanes_on(*this)),
      scalings_(*this, options, lanes_on(*this)),
      encodes_(*this, for_a_coder(options), lanes_on(*this)),
      device_slabs_(*this, GPUSCALE_MEMORY_DEVICE, kLargestDeviceSlab),
      pinned_slabs_(*this, GPUSCALE_MEMORY_HOST, kLargestPinnedSlab),
      name_(is_gpu() ? "cuda:" + std::to_string(gpu_index(options)) : "cpu") {}

JpegOutcome SharedDevice::decode_jpeg(const gpuscale_jpeg_job& job, bool is_progressive) const {
  if (!is_progressive) return decodes_.run(job);
  // Loading the encoder's kernels later would wait for a whole batch.
  std::call_once(loaded_encoder_, [this] { const JpegEncoder encoder(*this); });
  return progressive_decodes_.run(job);
}

size_t SharedDevice::bytes_for_frames() const {
  constexpr size_t kMost = size_t{4} << 30;
  return std::min<size_t>(kMost, free_bytes() / 4);
}

int SharedDevice::video_decoders() const {
  if (is_gpu()) {
    std::call_once(counted_, [&] { video_decoders_ = count_nvdec_engines(*this); });
  }
  return video_decoders_;
}

DeviceList::DeviceList(Options options, GpuChoice gpus, Warn warn)
    : options_(std::move(options)),
      gpus_(std::move(gpus)),
      warn_(std::move(warn)),
      list_(std::async(std::launch::deferred, &DeviceList::open, this)) {}

void DeviceList::start_early() { list_ = std::async(std::launch::async, &DeviceList::open, this); }

size_t DeviceList::count() { return opened().size(); }

const SharedDevice& DeviceList::of_worker(size_t worker) { return *opened()[worker % count()]; }

bool DeviceList::may_choose() const {
  return !gpus_.all && gpus_.indices.empty() && word_of(options_, "backend") == "auto" &&
         word_of(options_, "path") == "auto";
}

DeviceList::List DeviceList::open() const {
  std::vector<std::future<std::unique_ptr<SharedDevice>>> starting;
  const auto start = [&](const Options& options) {
    starting.push_back(std::async(
        [](const Options& own) { return std::make_unique<SharedDevice>(own); }, options));
  };
  if (word_of(options_, "backend") != "cpu") {
    for (const int index : gpus_.all ? every_gpu() : gpus_.indices) {
      start(Options(options_).set_numbers("device", {static_cast<double>(index)}));
    }
  }
  if (starting.empty()) start(options_);

  List list(starting.size());
  for (size_t index = 0; index < list.size(); ++index) list[index] = starting[index].get();
  return list;
}

const DeviceList::List& DeviceList::opened() {
  try {
    const List& list = list_.get();
    std::call_once(warned_, [&] {
      for (const auto& device : list) {
        const char* reason = device->fallback_reason();
        if (reason != nullptr) return warn_(std::string("scaling on the CPU: ") + reason);
      }
    });
    return list;
  } catch (const std::runtime_error& error) {
    throw FatalError(error.what());
  }
}

}  // namespace gpuscale::cli

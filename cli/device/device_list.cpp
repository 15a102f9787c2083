#include "device/device_list.hpp"

#include <utility>

#include "base/errors.hpp"
#include "device/cuda.hpp"

namespace gpuscale::cli {
namespace {

// Empty where there is none, which opening the default device then reports.
std::vector<std::string> every_gpu() {
  int32_t count = 0;
  if (gpuscale_gpu_count(&count) != GPUSCALE_OK) return {};
  std::vector<std::string> indices(count);
  for (int index = 0; index < count; ++index) indices[index] = std::to_string(index);
  return indices;
}

Device open_device(const TypedOptions& options) {
  const int index = std::stoi(value_of(options, "device", "0"));
  int32_t count = 0;
  if (value_of(options, "backend") != "cpu" && gpuscale_gpu_count(&count) == GPUSCALE_OK &&
      index < count) {
    make_waits_sleep(index);
  }
  return Device(parse(options));
}

}  // namespace

SharedDevice::SharedDevice(const TypedOptions& options)
    : Device(open_device(options)),
      name_(is_gpu() ? "cuda:" + value_of(options, "device", "0") : "cpu") {}

int SharedDevice::video_decoders() const {
  if (is_gpu()) {
    std::call_once(counted_, [&] { video_decoders_ = count_nvdec_engines(context()); });
  }
  return video_decoders_;
}

DeviceList::DeviceList(TypedOptions options, std::vector<std::string> gpus, Warn warn)
    : options_(std::move(options)),
      gpus_(std::move(gpus)),
      warn_(std::move(warn)),
      list_(std::async(std::launch::deferred, &DeviceList::open, this)) {}

void DeviceList::start_early() { list_ = std::async(std::launch::async, &DeviceList::open, this); }

size_t DeviceList::count() { return opened().size(); }

const SharedDevice& DeviceList::of_worker(size_t worker) { return *opened()[worker % count()]; }

bool DeviceList::may_choose() const {
  return gpus_.empty() && value_of(options_, "backend", "auto") == "auto" &&
         value_of(options_, "path", "auto") == "auto";
}

DeviceList::List DeviceList::open() const {
  std::vector<std::string> indices = gpus_;
  if (value_of(options_, "backend", "auto") == "cpu") indices.clear();
  if (!indices.empty() && indices.front() == "all") indices = every_gpu();
  if (indices.empty()) indices.emplace_back();

  std::vector<std::future<std::unique_ptr<SharedDevice>>> starting;
  for (const std::string& index : indices) {
    TypedOptions options = options_;
    if (!index.empty()) options["device"] = index;
    starting.push_back(std::async([options] { return std::make_unique<SharedDevice>(options); }));
  }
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

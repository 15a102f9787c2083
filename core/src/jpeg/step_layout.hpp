// The buffers and the launches of a row of steps. It knows nothing of CUDA, so the host can run
// them too.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "image/packed_frame.hpp"
#include "jpeg/steps/work.hpp"

namespace gs::jpeg {

enum class Zone {
  kUpload,    // the host writes it before the steps
  kZeroed,    // only for the steps, and they find zeros there
  kScratch,   // only for the steps
  kDownload,  // the host reads it after them
  kFlags,     // both see it at all times; each of the steps' writes crosses the bus
};
constexpr int kZones = 5;

// One buffer, as each side sees it. Both are multiples of 16.
struct Buffer {
  uint8_t* host = nullptr;
  uint8_t* device = nullptr;
};

using Allocate = std::function<Buffer(Zone, size_t bytes)>;

struct StepLaunch {
  StepParams params{};
  uint32_t thread_blocks = 0;
};

// It touches no buffer until fill_tasks(), so it can be made again if they turn out not to fit.
class StepLayout {
 public:
  // Writes all that upload() and add_launch() were given.
  void fill_tasks() const {
    for (const Table& table : tables_) std::ranges::copy(table.bytes, table.host);
  }

  // One for each step, in order.
  std::span<const StepLaunch> launches() const { return launches_; }

 protected:
  explicit StepLayout(Allocate allocator) : allocate_(std::move(allocator)) {}

  Buffer allocate(Zone zone, size_t bytes) const { return allocate_(zone, bytes); }

  template <class Element>
  Element* take(Zone zone, size_t count) const {
    return reinterpret_cast<Element*>(allocate(zone, count * sizeof(Element)).device);
  }

  Frame take_frame(Zone zone, std::span<const PlaneShape> shapes, Frame* on_host = nullptr) const {
    Frame frame;
    for (size_t plane = 0; plane < shapes.size(); ++plane) {
      const auto pitch = static_cast<ptrdiff_t>(packed_pitch(shapes[plane]));
      const Buffer buffer = allocate(zone, packed_bytes(shapes[plane]));
      frame.planes[plane] = {buffer.device, pitch};
      if (on_host != nullptr) on_host->planes[plane] = {buffer.host, pitch};
    }
    return frame;
  }

  template <class Element>
  Element* upload(const std::vector<Element>& elements) {
    if (elements.empty()) return nullptr;
    const auto* bytes = reinterpret_cast<const uint8_t*>(elements.data());
    const size_t size = elements.size() * sizeof(Element);
    const Buffer buffer = allocate(Zone::kUpload, size);
    tables_.push_back({buffer.host, {bytes, bytes + size}});
    return reinterpret_cast<Element*>(buffer.device);
  }

  template <class Step>
  void add_launch(const std::vector<typename Step::Work>& works, const void* uploaded) {
    std::vector<Task> tasks;
    for (uint32_t work = 0; work < works.size(); ++work) {
      const size_t first = tasks.size();
      tasks.resize(first + Step::thread_blocks(works[work]));
      for (uint32_t rank = 0; first + rank < tasks.size(); ++rank)
        tasks[first + rank] = {work, rank};
    }
    launches_.push_back({{uploaded, upload(tasks)}, static_cast<uint32_t>(tasks.size())});
  }

 private:
  struct Table {
    uint8_t* host;
    std::vector<uint8_t> bytes;
  };

  Allocate allocate_;
  std::vector<Table> tables_;
  std::vector<StepLaunch> launches_;
};

inline void copy_planes(std::span<const PlaneShape> shapes, const Frame& from, const Frame& to) {
  size_t bytes = 0;
  for (const PlaneShape& shape : shapes) bytes += packed_bytes(shape);
  for (size_t plane = 0; plane < shapes.size(); ++plane)
    plane_copier(bytes)(shapes[plane], from.planes[plane], to.planes[plane]);
}

}  // namespace gs::jpeg

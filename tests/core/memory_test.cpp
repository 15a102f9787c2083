// Frames at any address and pitch, in either memory.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "core/harness/paths.hpp"
#include "support/patterns.hpp"
#include "support/raw.hpp"

namespace gpuscale::test {
namespace {

constexpr Layout kLayouts[] = {
    {},
    kTight,
    {.bottom_up = true},
    {.offset = 1},
    {.offset = 2, .pitch_multiple = 2},
    {.offset = 4, .pitch_multiple = 4},
    {.offset = 8, .pitch_multiple = 8},
    {.min_gap = 1, .pitch_multiple = 1},
    {.offset = 3, .min_gap = 5, .pitch_multiple = 1, .bottom_up = true},
};

TEST_P(EveryPath, AnyAddressAndPitchWillDo) {
  for (const char* format : {"nv12", "p010", "rgb24", "gray16"}) {
    const Job job = Resize{102, 21, 134, 18}.job(format);
    const Picture source = noise(job.source);
    for (const Layout& from : kLayouts) {
      for (const Layout& to : kLayouts) expect_right(job, source, {memory(), from}, {memory(), to});
    }
  }
}

// A wide load may be chosen for a whole frame because of its first plane.
TEST_P(EveryPath, PlanesCanDifferInAlignment) {
  const Job job = Resize{128, 32, 192, 48}.job("yuv420p");
  const Picture picture = noise(job.source);
  const Plan plan = make_plan(job);
  constexpr Layout kAwkward{.offset = 1, .min_gap = 3, .pitch_multiple = 1, .bottom_up = true};
  for (int plane = 0; plane < 3; ++plane) {
    const auto mix = [&](gpuscale_frame frame, const gpuscale_frame& other) {
      frame.data[plane] = other.data[plane];
      frame.pitch[plane] = other.pitch[plane];
      return frame;
    };
    const FrameBuffer source(picture, memory());
    const FrameBuffer awkward_source(picture, memory(), kAwkward);
    const FrameBuffer output(job.output, memory());
    const FrameBuffer awkward_output(job.output, memory(), kAwkward);
    plan.run(mix(source.frame(), awkward_source.frame()),
             mix(output.frame(), awkward_output.frame()));
    Picture result = output.read();
    result.channels[plane] = awkward_output.read().channels[plane];
    EXPECT_TRUE(is_right(result, job, picture)) << "plane " << plane;
  }
}

TEST_P(EveryGpuPath, HostAndDeviceFramesMix) {
  constexpr gpuscale_memory kHost = GPUSCALE_MEMORY_HOST;
  constexpr gpuscale_memory kDevice = GPUSCALE_MEMORY_DEVICE;
  // Small, large, then small again: the device's own buffers must grow, and be used again.
  constexpr Resize kResizes[] = {{1, 1, 3, 2}, {321, 181, 500, 99}, {45, 31, 30, 47}};
  for (const Resize& resize : kResizes) {
    for (const char* format : {"nv12", "yuv422p10"}) {
      const Job job = resize.job(format);
      const Picture source = noise(job.source);
      for (const Layout& layout : kLayouts) {
        expect_right(job, source, {kHost, layout}, {kHost, layout});
        expect_right(job, source, {kHost, layout}, {kDevice, layout});
        expect_right(job, source, {kDevice, layout}, {kHost, layout});
      }
    }
  }
  const Job full_size = Resize{1920, 1080, 2560, 1440}.job("nv12");
  expect_right(full_size, noise(full_size.source), {kHost}, {kHost});
}

TEST_P(EveryGpuPath, HostFramesCanBePinned) {
  for (const char* format : {"nv12", "yuv422p10"}) {
    const Job job = Resize{321, 181, 500, 99}.job(format);
    const Picture source = noise(job.source);
    for (Layout layout : kLayouts) {
      layout.pinned = true;
      const Placement pinned{GPUSCALE_MEMORY_HOST, layout};
      expect_right(job, source, pinned, pinned);
      expect_right(job, source, pinned, {GPUSCALE_MEMORY_HOST});
      expect_right(job, source, {GPUSCALE_MEMORY_HOST}, pinned);
    }
  }
}

// Large enough to travel in slices, which do not divide the rows evenly.
TEST_P(EveryGpuPath, LargeHostFramesGiveTheSameBitsAsDeviceFrames) {
  const Job job = Resize{2563, 1447, 3001, 1693}.job("nv12");
  const Picture source = noise(job.source);
  const Plan plan = make_plan(job);
  const Picture expected = scale(plan, source, job.output);
  for (const Layout& layout :
       {kTight, Layout{.offset = 3}, Layout{.bottom_up = true}, Layout{.pinned = true}}) {
    const Placement host{GPUSCALE_MEMORY_HOST, layout};
    EXPECT_TRUE(same_pixels(scale(plan, source, job.output, host, host), expected)) << layout;
  }
}

// One usable page between two that fault when touched.
class FencedPage {
 public:
  FencedPage() : start_(mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED || mprotect(begin(), size_, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "mapping a fenced page");
    }
  }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;
  ~FencedPage() { munmap(start_, 3 * size_); }

  uint8_t* begin() const { return static_cast<uint8_t*>(start_) + size_; }
  uint8_t* end() const { return begin() + size_; }

 private:
  size_t size_ = sysconf(_SC_PAGESIZE);
  void* start_;
};

// Noise cannot show a stray read whose weight is zero, yet such a read can crash a host.
TEST_P(EveryPath, NoByteBeyondAHostPlaneIsRead) {
  const FencedPage page;
  for (const char* format :
       {"gray", "gray10", "rgb24", "rgb0", "rgb48", "ya8", "rgbf32", "yuyv422"}) {
    const char* const output_format = find_format(format).is_packed_yuv() ? "nv12" : format;
    for (int width = 1; width <= 70; width += 3) {
      const Job job = Resize{width, 4, 37, 7}.convert(format, output_format);
      const Picture picture = noise(job.source);
      const std::vector<uint8_t> bytes = to_raw(picture);
      with_plan(job, [&](const Plan& plan) {
        for (uint8_t* const start : {page.begin(), page.end() - bytes.size()}) {
          std::copy(bytes.begin(), bytes.end(), start);
          auto source = sized<gpuscale_frame>();
          source.data[0] = start;
          source.pitch[0] = job.source.planes()[0].row_bytes;
          const FrameBuffer output(job.output, GPUSCALE_MEMORY_HOST);
          plan.run(source, output.frame());
          EXPECT_TRUE(is_right(output.read(), job, picture));
        }
      });
    }
  }
}

}  // namespace
}  // namespace gpuscale::test

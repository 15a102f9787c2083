// The public API reaches this copy only on a GPU.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "image/packed_frame.hpp"

namespace gs {
namespace {

TEST(StreamCopy, WritesThePlanesBytesAndNoOthersAtEveryAlignment) {
  constexpr int kRows = 3;
  constexpr int kPitch = 229;
  constexpr size_t kBlockBytes = 1024;
  std::vector<uint8_t> source(kBlockBytes);
  std::iota(source.begin(), source.end(), 1);
  const PlaneView bottom_up{source.data() + ptrdiff_t{kRows} * kPitch, -kPitch};

  for (int width = 1; width < kPitch; ++width) {
    const PlaneShape shape{.sample = {}, .width = width, .height = kRows};
    for (int offset = 0; offset < 16; ++offset) {
      std::vector<uint8_t> expected(kBlockBytes);
      std::vector<uint8_t> actual(kBlockBytes);
      copy_plane(shape, bottom_up, {expected.data() + offset, kPitch});
      stream_plane(shape, bottom_up, {actual.data() + offset, kPitch});
      ASSERT_EQ(actual, expected) << width << " bytes at offset " << offset;
    }
  }
}

}  // namespace
}  // namespace gs

#include "cuda/window_source.hpp"

#include <bit>

#include "cuda/driver.hpp"

namespace gs::cuda {
namespace {

constexpr int kMaxBoxSide = 256;

// By log2 of their size. The engine only moves them, so their meaning does not matter.
constexpr CUtensorMapDataType kElements[] = {
    CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32,
    CU_TENSOR_MAP_DATA_TYPE_UINT64};

bool map(Window& window, int rows) {
  const auto& [data, pitch] = window.source;
  const int shift = std::bit_width(static_cast<unsigned>(window.shared.pitch - 1) / kMaxBoxSide);
  if (shift >= std::ssize(kElements) || window.row_bytes % (1 << shift) != 0 ||
      window.box_rows > kMaxBoxSide || pitch < window.row_bytes || pitch > INT32_MAX ||
      (reinterpret_cast<uintptr_t>(data) | pitch) % kChunkBytes != 0) {
    return false;
  }
  const cuuint64_t size[] = {static_cast<cuuint64_t>(window.row_bytes >> shift),
                             static_cast<cuuint64_t>(rows)};
  const cuuint64_t row_stride = pitch;
  const cuuint32_t box[] = {static_cast<cuuint32_t>(window.shared.pitch >> shift),
                            static_cast<cuuint32_t>(window.box_rows)};
  const cuuint32_t every_element[] = {1, 1};
  check(driver().cuTensorMapEncodeTiled(
            &window.map, kElements[shift], 2, data, size, &row_stride, box, every_element,
            CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
            CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "describe a plane to the copy engine");
  window.element_shift = shift;
  return true;
}

}  // namespace

void attach_windows(std::span<const WindowSource> sources, const Frame& frame, bool may_map,
                    Window* windows) {
  for (size_t index = 0; index < sources.size(); ++index) {
    windows[index].source = frame.planes[sources[index].plane];
    may_map = may_map && map(windows[index], sources[index].rows);
  }
  for (Window& window : std::span(windows, sources.size())) window.is_mapped = may_map;
}

}  // namespace gs::cuda

#include "cuda/tensor/tensor_map.hpp"

#include <bit>

#include "base/arithmetic.hpp"
#include "cuda/runtime/driver.hpp"

namespace gs::cuda {
namespace {

constexpr int kMaxBoxSide = 256;

// By log2 of their size. TMA only moves them, so their meaning does not matter.
constexpr CUtensorMapDataType kElements[] = {
    CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32,
    CU_TENSOR_MAP_DATA_TYPE_UINT64};

}  // namespace

bool fits_box(int pitch, int rows) {
  return pitch <= kMaxBoxSide << (std::size(kElements) - 1) && rows <= kMaxBoxSide;
}

bool encode_tensor_map(Window& window) {
  const auto& [data, pitch] = window.source;
  const int shift = std::bit_width(static_cast<unsigned>(window.shared.pitch - 1) / kMaxBoxSide);
  if (pitch < window.row_bytes || alignment_of(window.source) < kChunkBytes) return false;
  // A row's last element may take in up to 7 bytes after it. They have no weight.
  const cuuint64_t size[] = {ceil_div<cuuint64_t>(window.row_bytes, 1 << shift),
                             static_cast<cuuint64_t>(window.row_count)};
  const cuuint64_t row_stride = pitch;
  const cuuint32_t box[] = {static_cast<cuuint32_t>(window.shared.pitch >> shift),
                            static_cast<cuuint32_t>(window.box_rows)};
  const cuuint32_t every_element[] = {1, 1};
  check(driver().cuTensorMapEncodeTiled(
            &window.map, kElements[shift], 2, data, size, &row_stride, box, every_element,
            CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
            CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "describe a plane to TMA");
  window.element_shift = shift;
  return true;
}

}  // namespace gs::cuda

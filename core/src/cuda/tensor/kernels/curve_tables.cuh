// Curves from tables in shared memory. They take fewer instructions than their formulas, and spare
// the special function units. The whole thread block makes one of these, and must then synchronise.
#pragma once

#include "cuda/device/shared.cuh"
#include "cuda/tensor/kernels/products.cuh"

namespace gs::cuda {

GS_INLINE void load_lines(const LineTable& table) {
#pragma unroll 1
  for (int index = threadIdx.x; index < table.count; index += blockDim.x) {
    const float2 line = __ldg(reinterpret_cast<const float2*>(table.lines) + index);
    // Each thread starts at another copy, and so in another bank.
#pragma unroll 4
    for (unsigned offset = 0; offset < table.stride; offset += sizeof line)
      store_shared(shared_address(kSchedulerBytes + index * table.stride +
                                  (index * sizeof line + offset & table.stride - 1)),
                   line);
  }
}

// In bytes from a line's first.
GS_INLINE uint32_t own_copy_in(const LineTable& table) {
  return threadIdx.x * sizeof(Line) & table.stride - 1;
}

// Through a shuffle, or the compiler works it out again for each use.
template <class Value>
GS_INLINE Value from_neighbour(Value value) {
  return __shfl_xor_sync(~0U, value, 1);
}

GS_INLINE float evaluate_line(uint32_t address, float x) {
  const auto line = load_shared<float2>(address);
  return fmaf(line.y, x, line.x);
}

struct NoTables {
  GS_INLINE explicit NoTables(const LineTable&) {}
};

class PqTable {
 public:
  GS_INLINE explicit PqTable(const LineTable& table) : table_(table) {
    load_lines(table);
    origin_ = from_neighbour(shared_address(kSchedulerBytes + own_copy_in(table)) -
                             kBitsOf2To23 * table.stride);
  }

  template <class Pixels>
  GS_INLINE void decode_pq(Pixels& pixels) const {
    map_channels(pixels, [&](float value) {
      const float signal = real::saturate(value);
      const uint32_t bits = __float_as_uint(__fmaf_rd(signal, table_.segments, 0x1p23F));
      const float root = evaluate_line(bits * table_.stride + origin_, signal);
      return root * root;
    });
  }

 private:
  // Adding 2^23 leaves the whole part in the low bits.
  static constexpr uint32_t kBitsOf2To23 = 0x4B000000;

  const LineTable& table_;
  uint32_t origin_;
};

// Both steps take positions.
class SdrTables {
 public:
  GS_INLINE explicit SdrTables(const LineTable& table) {
    load_lines(table);
    first_line_ = uniform(shared_address(kSchedulerBytes));  // or it is worked out for each use
    own_copy_ = from_neighbour(static_cast<float>(own_copy_in(table)));
  }

  template <class Pixels>
  GS_INLINE void decode_pq(Pixels& pixels) const {
    map_channels(pixels, [&](float position) {
      const float root = look_up(SdrCurve::kPq, position);
      return root * root;
    });
  }

  // A channel's signal is then its value times the pixel's note.
  template <class Pixels>
  GS_INLINE void encode_shares(Pixels& pixels) const {
    pixels.each_with_note([&](float& r, float& g, float& b, float& note) {
      r = look_up(SdrCurve::kShare, r);
      g = look_up(SdrCurve::kShare, g);
      b = look_up(SdrCurve::kShare, b);
      note = real::exp2(note);
    });
  }

 private:
  // From sm_86 on, one instruction rounds the position, limits it, and puts its byte above the
  // copy's.
  GS_INLINE float look_up(SdrCurve curve, float position) const {
    static_assert(2 * kStrideOfCopies == 1 << CHAR_BIT);
    uint32_t offset;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;"
        : "=r"(offset)
        : "r"(__float2int_rn(position)), "r"(__float2int_rn(own_copy_)));
    return evaluate_line(first_line_ + static_cast<int>(curve) * kStrideOfCopies + offset,
                         position);
  }

  uint32_t first_line_;
  float own_copy_;
};

}  // namespace gs::cuda

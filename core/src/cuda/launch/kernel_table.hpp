// Every scaling kernel. The entry points are made from this table, a device loads what it lists,
// and the planner chooses from it.
#pragma once

#include <iterator>
#include <stdexcept>
#include <string_view>

#include "image/samples.hpp"

namespace gs::cuda {

constexpr int kWarpSize = 32;
constexpr int kLeastArchitectureForSplitK = 80;  // it needs barriers in shared memory
constexpr size_t kMaxParameterBytes = 32'764;    // of a kernel, from CUDA 12.1

// The file that a kernel is compiled from.
enum class KernelFamily { kFill, kBlend, kMeasure, kPillow, kGeneral, kPlanes, kPixels, kRows };

// How much is done to make up for fp16, cheapest first. A split value is the sum of two in fp16.
enum class Precision {
  kHalf,
  kSplitDown,     // the weights of the second product are split
  kSplitWeights,  // so are those of the first
  kSplit,         // and so are its results
};

// The channels in a pixel of each plane.
enum class PlaneChannels { kOneOrTwo, kThreeOrFour, kAlphaFirst, kAlphaLast };

struct PlanesTraits {
  PlaneChannels channels{};
  SampleType output{};
  int resident_steps = 0;  // along the rows, with their weights in registers; 0 takes any count
  bool limits_ringing = false;
};

// The classes of pass_sources.cuh and sources.cuh.
enum class PixelSource {
  kUnscaled420,
  kShrunkYuv,
  kYuvToRgb,
  kUnscaledYuv,
  kYuv,
  kPlanes,
  kPacked,
};

// The colour operations that a kernel runs.
enum class ColourWork {
  kNone,
  kAny,
  kFromPq,
  kFromDolbyVision,
  kPqToSdr,  // from here on, they end with the tone map
  kDolbyVisionToSdr,
  kPqToSdrCodes,  // writes up to 10 bits; its tables leave room only for small windows
};

constexpr bool reshapes(ColourWork work) {
  return work == ColourWork::kFromDolbyVision || work == ColourWork::kDolbyVisionToSdr;
}

struct PixelsTraits {
  PixelSource source{};
  ColourWork colour{};
  int passes = 0;  // at most; with one, its place in the parameters is known, which saves loads

  // As in luma_and_chroma.cuh, and only with a measured tone curve.
  constexpr bool makes_luma_and_chroma() const { return source <= PixelSource::kShrunkYuv; }
};

struct KernelVariant {
  const char* name;
  KernelFamily family;
  int warps;                // in a thread block, at most; this sets the limit on registers
  bool is_grouped = false;  // the twin of the entry before it, for many plans in one launch
  SampleType sample{};      // of the source
  Precision precision{};
  PlanesTraits planes{};
  PixelsTraits pixels{};

  constexpr bool uses_tensor_cores() const { return family >= KernelFamily::kPlanes; }

  // At most. Only the tensor kernels have to reckon with it.
  constexpr int static_shared_bytes() const { return is_grouped ? 4096 : 0; }
};

// clang-format off
// X(name, warps, whether it has a grouped twin, channels, source, output, precision, resident steps,
//   and whether it limits ringing)
// Other combinations are rare, and go to the pixel kernel.
#define GS_FOR_EACH_PLANES_KERNEL(X) \
  X(planes_byte_byte_0, 16, GROUPED, kOneOrTwo,    kByte, kByte, kSplitDown,    0) \
  X(planes_byte_byte_1, 32, GROUPED, kOneOrTwo,    kByte, kByte, kSplitDown,    1) \
  X(planes_byte_byte_2, 24, GROUPED, kOneOrTwo,    kByte, kByte, kSplitDown,    2) \
  X(planes_byte_byte_3, 24, GROUPED, kOneOrTwo,    kByte, kByte, kSplitDown,    3) \
  X(planes_byte_byte_4, 20, GROUPED, kOneOrTwo,    kByte, kByte, kSplitDown,    4) \
  X(planes_byte_split,  16, ALONE,   kOneOrTwo,    kByte, kByte, kSplitWeights, 0) \
  X(planes_word_byte_0, 16, ALONE,   kOneOrTwo,    kWord, kByte, kSplitDown,    0) \
  X(planes_word_byte_1, 32, ALONE,   kOneOrTwo,    kWord, kByte, kSplitDown,    1) \
  X(planes_word_byte_2, 24, ALONE,   kOneOrTwo,    kWord, kByte, kSplitDown,    2) \
  X(planes_word_byte_3, 24, ALONE,   kOneOrTwo,    kWord, kByte, kSplitDown,    3) \
  X(planes_word_byte_4, 20, ALONE,   kOneOrTwo,    kWord, kByte, kSplitDown,    4) \
  X(planes_word_word_0, 16, ALONE,   kOneOrTwo,    kWord, kWord, kSplitWeights, 0) \
  X(planes_word_word_1, 28, ALONE,   kOneOrTwo,    kWord, kWord, kSplitWeights, 1) \
  X(planes_word_word_2, 24, ALONE,   kOneOrTwo,    kWord, kWord, kSplitWeights, 2) \
  X(planes_word_word_3, 20, ALONE,   kOneOrTwo,    kWord, kWord, kSplitWeights, 3) \
  X(planes_word_word_4, 16, ALONE,   kOneOrTwo,    kWord, kWord, kSplitWeights, 4) \
  X(planes_packed,      16, GROUPED, kThreeOrFour, kByte, kByte, kSplitDown,    0) \
  X(planes_alpha_first, 16, ALONE,   kAlphaFirst,  kByte, kByte, kSplit,        0) \
  X(planes_alpha_last,  16, ALONE,   kAlphaLast,   kByte, kByte, kSplit,        0) \
  X(antiring_byte_0,    16, ALONE,   kOneOrTwo,    kByte, kByte, kSplitDown,    0, true) \
  X(antiring_byte_1,    24, ALONE,   kOneOrTwo,    kByte, kByte, kSplitDown,    1, true) \
  X(antiring_word,      16, ALONE,   kOneOrTwo,    kWord, kWord, kSplitWeights, 0, true) \
  X(antiring_packed,    16, ALONE,   kThreeOrFour, kByte, kByte, kSplitDown,    0, true)

// X(name, warps, whether it has a grouped twin, source, its samples, precision, colour, passes)
// A stage takes the first that can do it, so the quicker ones come first.
#define GS_FOR_EACH_PIXELS_KERNEL(X) \
  X(pixels_pq_unscaled,           24, ALONE, kUnscaled420, kWord, kSplit, kPqToSdrCodes,     2) \
  X(pixels_dolby_vision_unscaled, 16, ALONE, kUnscaled420, kWord, kSplit, kDolbyVisionToSdr, 2) \
  X(pixels_pq_shrunk,             16, ALONE, kShrunkYuv,   kWord, kSplit, kPqToSdr,          2) \
  X(pixels_dolby_vision_shrunk,   16, ALONE, kShrunkYuv,   kWord, kSplit, kDolbyVisionToSdr, 2) \
  X(pixels_pq_sdr_codes,          20, ALONE, kYuvToRgb,    kWord, kSplit, kPqToSdrCodes,     2) \
  X(pixels_pq_sdr,                24, ALONE, kYuvToRgb,    kWord, kSplit, kPqToSdr,          2) \
  X(pixels_dolby_vision_sdr,      24, ALONE, kYuvToRgb,    kWord, kSplit, kDolbyVisionToSdr, 2) \
  X(pixels_pq,                    24, ALONE, kYuvToRgb,    kWord, kSplit, kFromPq,           2) \
  X(pixels_dolby_vision,          24, ALONE, kYuvToRgb,    kWord, kSplit, kFromDolbyVision,  2) \
  X(pixels_unscaled_byte,      24, ALONE,   kUnscaledYuv, kByte, kSplitWeights, kNone,   1) \
  X(pixels_yuv_byte_one_pass,  20, GROUPED, kYuv,         kByte, kSplitWeights, kNone,   1) \
  X(pixels_yuv_byte,           20, GROUPED, kYuv,         kByte, kSplitWeights, kNone,   2) \
  X(pixels_yuv_byte_split,     20, ALONE,   kYuv,         kByte, kSplit,        kNone,   2) \
  X(pixels_yuv_word,           20, ALONE,   kYuv,         kWord, kSplitWeights, kNone,   2) \
  X(pixels_yuv_word_colour,    16, ALONE,   kYuv,         kWord, kSplit,        kAny,    2) \
  X(pixels_planes_byte,        16, GROUPED, kPlanes,      kByte, kSplit,        kNone,   2) \
  X(pixels_planes_byte_colour, 16, ALONE,   kPlanes,      kByte, kSplit,        kAny,    2) \
  X(pixels_planes_word,        16, ALONE,   kPlanes,      kWord, kSplit,        kNone,   2) \
  X(pixels_planes_word_colour, 16, ALONE,   kPlanes,      kWord, kSplit,        kAny,    2) \
  X(pixels_packed,             16, GROUPED, kPacked,      kByte, kSplitWeights, kNone,   2) \
  X(pixels_packed_split,       16, GROUPED, kPacked,      kByte, kSplit,        kNone,   2) \
  X(pixels_packed_colour,      16, ALONE,   kPacked,      kByte, kSplit,        kAny,    2)

#define GS_ROWS_ALONE(name, family, warps, ...) {#name, family, warps, false, __VA_ARGS__},
#define GS_ROWS_GROUPED(name, family, warps, ...) \
  GS_ROWS_ALONE(name, family, warps, __VA_ARGS__) \
  {#name "_grouped", family, warps, true, __VA_ARGS__},
#define GS_PLANES_ROWS(name, warps, twin, channels, sample, output, precision, ...)            \
  GS_ROWS_##twin(name, KernelFamily::kPlanes, warps, SampleType::sample, Precision::precision, \
                 {PlaneChannels::channels, SampleType::output, __VA_ARGS__})
#define GS_PIXELS_ROWS(name, warps, twin, source, sample, precision, colour, passes)           \
  GS_ROWS_##twin(name, KernelFamily::kPixels, warps, SampleType::sample, Precision::precision, \
                 {}, {PixelSource::source, ColourWork::colour, passes})

inline constexpr KernelVariant kKernels[] = {
    {"fill", KernelFamily::kFill, 4},
    {"fill_batch", KernelFamily::kFill, 4},
    {"blend", KernelFamily::kBlend, 4},
    {"measure", KernelFamily::kMeasure, 4},
    {"pillow_along", KernelFamily::kPillow, 8},
    {"pillow_across", KernelFamily::kPillow, 8},
    {"pillow_batch_weights", KernelFamily::kPillow, 8},
    {"pillow_batch_along", KernelFamily::kPillow, 8},
    {"pillow_batch_across", KernelFamily::kPillow, 8},
    {"general", KernelFamily::kGeneral, 8},
    {"general_colour", KernelFamily::kGeneral, 8},
    {"general_batch", KernelFamily::kGeneral, 8},
    {"general_batch_colour", KernelFamily::kGeneral, 8},
    {"general_batch_weights", KernelFamily::kGeneral, 8},
    GS_FOR_EACH_PLANES_KERNEL(GS_PLANES_ROWS)
    GS_FOR_EACH_PIXELS_KERNEL(GS_PIXELS_ROWS)
    {"rows", KernelFamily::kRows, 24},
    {"rows_colour", KernelFamily::kRows, 16},
    {"rows_alpha", KernelFamily::kRows, 16},
    {"rows_light", KernelFamily::kRows, 12},
};
// clang-format on

#undef GS_ROWS_ALONE
#undef GS_ROWS_GROUPED
#undef GS_PLANES_ROWS
#undef GS_PIXELS_ROWS

// An index into kKernels.
using KernelId = int;
constexpr int kKernelCount = std::size(kKernels);

// A name that is not in the table does not compile.
consteval KernelId kernel_named(std::string_view name) {
  KernelId id = 0;
  while (kKernels[id].name != name) ++id;
  return id;
}

consteval int threads_of(std::string_view name) {
  return kKernels[kernel_named(name)].warps * kWarpSize;
}

constexpr bool has_grouped_twin(KernelId id) {
  return id + 1 < kKernelCount && kKernels[id + 1].is_grouped;
}

}  // namespace gs::cuda

// Makes the tables of weights. A plan's are made on the host, and a batch's on the GPU.
#pragma once

#include "cuda/pillow/params.hpp"

namespace gs::cuda {

// `outputs` are as each_pillow_output() takes them. Those past the placed ones are the bars, and
// the padding up to the table's width.
GS_INLINE void fill_table(const PillowAxis& axis, Span outputs, GroupWeights* table) {
  const size_t width = table_width(axis);
  const int placed_end = std::min(outputs.end(), axis.placed.count);
  for (int output = std::max(outputs.first, placed_end); output < outputs.end(); ++output) {
    const int bar = output - axis.placed.count;
    table[bar < axis.placed.first ? bar : output] = {};
  }
  if (placed_end <= outputs.first) return;
  const auto fill = [&](int output, const PillowTaps& taps) GS_INLINE_LAMBDA {
    const int first = taps.sources().first / 4;
    const int count = ceil_div(taps.sources().end(), 4) - first;
    for (int group = 0; group < count; ++group) {
      GroupWeights weights{0, 0, 0, static_cast<uint16_t>(first), static_cast<uint16_t>(count)};
      GS_DO_NOT_UNROLL
      for (int i = 0; i < 4; ++i) {
        const auto weight = static_cast<uint32_t>(taps.weight_of(4 * (first + group) + i));
        weights.low |= (weight & 0xFF) << 8 * i;
        weights.middle |= (weight >> 8 & 0xFF) << 8 * i;
        weights.high |= (weight >> 16 & 0xFF) << 8 * i;
      }
      table[group * width + output] = weights;
    }
  };
  each_pillow_output(axis, {outputs.first, placed_end - outputs.first}, fill);
}

}  // namespace gs::cuda

// One thread's share of each pass. Three channels go together, and any others one by one.
#pragma once

#include "cuda/pillow/params.hpp"
#include "cuda/pillow/words.hpp"

namespace gs::cuda {

// Its parts may wrap round, and their total is still right.
struct ThreePartSum {
  uint32_t low = kPillowHalf;
  uint32_t middle = 0;
  uint32_t high = 0;

  GS_INLINE void add(const GroupWeights& weights, uint32_t codes) {
    low = add_products(low, weights.low, codes);
    middle = add_products(middle, weights.middle, codes);
    high = add_signed_products(high, weights.high, codes);
  }

  GS_INLINE uint32_t code() const {
    return pillow_code(static_cast<int32_t>(low + (middle << 8) + (high << 16)));
  }
};

// Calls read(group, words) for each of an output's groups, and filters each byte of the
// words[channel][4] that it gives. Returns false for an output in a bar.
template <int kChannels, class Read>
GS_INLINE bool filter_groups(const GroupWeights* table, const PillowAxis& axis, int output,
                             Read read, uint32_t (&codes)[kChannels][4]) {
  // Flat, because nvcc 13.0 applies members' initialisers only to the first row of a 2D array.
  ThreePartSum sums[4 * kChannels];
  table += output;
  auto weights = load_as<GroupWeights>(table);
  const int first = weights.first_group;
  const int end = first + weights.groups;
  const int width = table_width(axis);
  GS_DO_NOT_UNROLL
  for (int group = first; group < end; ++group, table += width) {
    weights = load_as<GroupWeights>(table);
    uint32_t words[kChannels][4];
    read(group, words);
    GS_UNROLL_FULLY
    for (int i = 0; i < 4 * kChannels; ++i) sums[i].add(weights, words[i / 4][i % 4]);
  }
  GS_UNROLL_FULLY
  for (int i = 0; i < 4 * kChannels; ++i) codes[i / 4][i % 4] = sums[i].code();
  return first != end;
}

GS_INLINE uint32_t word_of(const uint32_t (&bytes)[4]) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | bytes[3] << 24;
}

GS_INLINE uint8_t* between_at(const PillowPicture& picture, int channel, int position, int row) {
  return picture.between.row(row) + 4 * (channel * picture.resize.padded_length() + position);
}

// From any address, and past the line's end.
GS_INLINE uint32_t gather_group(const PillowPicture& picture, int channel, int group, int line) {
  const int alpha = picture.resize.alpha;
  uint32_t word = 0;
  GS_DO_NOT_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int position = std::min(4 * group + i, picture.resize.line_length - 1);
    uint32_t code = load_as<uint8_t>(picture.lattices.source[channel].at(position, line));
    if (alpha >= 0 && alpha != channel)
      code = times_alpha(code, load_as<uint8_t>(picture.lattices.source[alpha].at(position, line)));
    word |= code << 8 * i;
  }
  return word;
}

template <int kChannels>
GS_INLINE void filter_along(const PillowPicture& picture, int first_channel, int position,
                            int row) {
  const Lattice* const source = picture.lattices.source + first_channel;
  const int whole_groups =
      picture.source_layout == QuadLayout::kAny ? 0 : picture.resize.line_length / 4;
  const bool is_packed = kChannels == 3 && picture.source_layout == QuadLayout::kPacked;
  const int last_line = picture.resize.across.source.count - 1;
  const auto line_at = [&](int i) { return std::min(4 * row + i, last_line); };
  const uint8_t* starts[4];
  GS_UNROLL_FULLY
  for (int i = 0; i < 4; ++i) starts[i] = source[0].at(0, line_at(i));

  const auto read = [&](int group, uint32_t(&words)[kChannels][4]) GS_INLINE_LAMBDA {
    if (group >= whole_groups) {
      GS_UNROLL_FULLY
      for (int i = 0; i < 4 * kChannels; ++i)
        words[i / 4][i % 4] = gather_group(picture, first_channel + i / 4, group, line_at(i % 4));
    } else if (!is_packed) {
      GS_UNROLL_FULLY
      for (int i = 0; i < 4 * kChannels; ++i)
        words[i / 4][i % 4] = load_as<uint32_t>(source[i / 4].at(4 * group, line_at(i % 4)));
    } else if constexpr (kChannels == 3) {
      GS_UNROLL_FULLY
      for (int i = 0; i < 4; ++i) {
        const uint8_t* from = starts[i] + 12 * group;
        const auto rgbr = load_as<uint32_t>(from);
        const auto gbrg = load_as<uint32_t>(from + 4);
        const auto brgb = load_as<uint32_t>(from + 8);
        const uint32_t ggbb = pick_bytes(rgbr, gbrg, 0x5241);
        const uint32_t rrgg = pick_bytes(gbrg, brgb, 0x6352);
        words[0][i] = pick_bytes(rgbr, rrgg, 0x5430);
        words[1][i] = pick_bytes(ggbb, rrgg, 0x7610);
        words[2][i] = pick_bytes(ggbb, brgb, 0x7432);
      }
    }
  };
  uint32_t codes[kChannels][4];
  filter_groups(picture.along, picture.resize.along, position, read, codes);
  GS_UNROLL_FULLY
  for (int channel = 0; channel < kChannels; ++channel)
    store_as(between_at(picture, first_channel + channel, position, row), word_of(codes[channel]));
}

GS_INLINE void first_pass(const PillowPicture& picture, int position, int row) {
  if (picture.resize.channel_count == 3) return filter_along<3>(picture, 0, position, row);
  GS_DO_NOT_UNROLL
  for (int channel = 0; channel < picture.resize.channel_count; ++channel)
    filter_along<1>(picture, channel, position, row);
}

template <class Sample>
GS_INLINE void store_quad(uint8_t* to, const uint32_t (&samples)[4]) {
  AlignedWords<sizeof(Sample)> words{};
  GS_UNROLL_FULLY
  for (int i = 0; i < 4; ++i)
    words.at[i * sizeof(Sample) / 4] |= samples[i] << i * sizeof(Sample) % 4 * 8;
  store_as(to, words);
}

template <class Sample, int kChannels>
GS_INLINE void store_codes(const PillowPicture& picture, int first_channel, int position, int line,
                           uint32_t (&codes)[kChannels][4]) {
  const PillowResize& resize = picture.resize;
  if constexpr (sizeof(Sample) > 1) {
    const SampleType type = sizeof(Sample) == 4 ? SampleType::kFloat : resize.output_sample;
    GS_UNROLL_FULLY
    for (int i = 0; i < 4 * kChannels; ++i)
      codes[i / 4][i % 4] =
          resize.channels[first_channel + i / 4].stored(codes[i / 4][i % 4], type);
  }
  const int count = resize.along.length - position;
  const QuadLayout layout = count >= 4 ? picture.output_layout : QuadLayout::kAny;
  const Lattice* const output = picture.lattices.output + first_channel;
  GS_UNROLL_FULLY
  for (int channel = 0; channel < kChannels; ++channel) {
    if (layout == QuadLayout::kPlanar) {
      store_quad<Sample>(output[channel].at(position, line), codes[channel]);
    } else if (layout == QuadLayout::kPacked) {
      const auto nth = [&](int i) {
        return codes[(4 * channel + i) % kChannels][(4 * channel + i) / kChannels];
      };
      store_quad<Sample>(output[0].at(position, line) + 4 * channel * sizeof(Sample),
                         {nth(0), nth(1), nth(2), nth(3)});
    } else {
      GS_UNROLL_FULLY
      for (int i = 0; i < 4; ++i) {
        uint8_t* to = output[channel].at(position + i, line);
        GS_UNROLL_FULLY
        for (int byte = 0; byte < int{sizeof(Sample)} && i < count; ++byte)
          store_as<uint8_t>(to + byte, byte_of(codes[channel][i], byte));
      }
    }
  }
}

// `alphas` is what the alpha channel has left there, or what this leaves if it is that channel.
template <int kChannels>
GS_INLINE void filter_across(const PillowPicture& picture, int first_channel, int position,
                             int line, uint32_t& alphas) {
  const PillowResize& resize = picture.resize;
  const auto read = [&](int group, uint32_t(&words)[kChannels][4]) GS_INLINE_LAMBDA {
    GS_UNROLL_FULLY
    for (int channel = 0; channel < kChannels; ++channel) {
      const auto quad =
          load_as<AlignedWords<4>>(between_at(picture, first_channel + channel, position, group));
      GS_UNROLL_FULLY
      for (int i = 0; i < 4; ++i) words[channel][i] = quad.at[i];
    }
  };
  uint32_t codes[kChannels][4];
  const bool is_placed = filter_groups(picture.across, resize.across, line, read, codes);
  if (kChannels == 1 && resize.alpha == first_channel) {
    alphas = word_of(codes[0]);
  } else if (kChannels == 1 && resize.alpha >= 0) {
    GS_UNROLL_FULLY
    for (int i = 0; i < 4; ++i) codes[0][i] = over_alpha(codes[0][i], byte_of(alphas, i));
  }
  const Span placed = resize.along.placed;
  if (!is_placed || position < placed.first || position + 4 > placed.end()) {
    GS_UNROLL_FULLY
    for (int i = 0; i < 4 * kChannels; ++i) {
      if (!is_placed || position + i % 4 < placed.first || position + i % 4 >= placed.end())
        codes[i / 4][i % 4] = resize.channels[first_channel + i / 4].bar;
    }
  }
  if (resize.output_sample == SampleType::kByte) {
    store_codes<uint8_t>(picture, first_channel, position, line, codes);
  } else if (resize.output_sample == SampleType::kFloat) {
    store_codes<uint32_t>(picture, first_channel, position, line, codes);
  } else {
    store_codes<uint16_t>(picture, first_channel, position, line, codes);
  }
}

GS_INLINE void second_pass(const PillowPicture& picture, int quad, int line) {
  const int count = picture.resize.channel_count;
  uint32_t alphas = 0;
  if (count == 3) return filter_across<3>(picture, 0, 4 * quad, line, alphas);
  const int first = std::max(picture.resize.alpha, 0);
  GS_DO_NOT_UNROLL
  for (int turn = 0; turn < count; ++turn)
    filter_across<1>(picture, (first + turn) % count, 4 * quad, line, alphas);
}

}  // namespace gs::cuda

// Reads one block's part of every progressive scan, and transforms it. So the picture's
// coefficients are never stored.
#pragma once

#include "jpeg/steps/bands.hpp"
#include "jpeg/steps/idct.hpp"

namespace gs::jpeg {

struct GatherBlocks {
  using Work = BandsWork;
  struct Shared {
    int16_t coefficients[kBlockSamples][kThreadBlockSize];  // in the order of coding
  };

  static constexpr uint32_t thread_blocks(const Work& work) {
    return TransformBlocks::thread_blocks(work.plane);
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work& work,
                            uint32_t rank) {
    thread_block.each([&](uint32_t thread) {
      const uint32_t block = rank * kThreadBlockSize + thread;
      if (block < TransformBlocks::blocks(work.plane)) gather(work, block, {shared, thread});
    });
  }

 private:
  struct Block {
    Shared& shared;
    uint32_t thread;

    GS_INLINE int16_t& operator[](uint32_t place) const {
      return shared.coefficients[place][thread];
    }
  };

  static GS_INLINE void gather(const Work& work, uint32_t index, const Block block) {
    const PlaneWork plane = work.plane;
    const uint32_t x = index % TransformBlocks::blocks_across(plane);
    const uint32_t y = index / TransformBlocks::blocks_across(plane);
    GS_UNROLL
    for (uint32_t place = 1; place < kBlockSamples; ++place) block[place] = 0;
    block[0] = static_cast<int16_t>(read_dc(work, x, y));
    GS_DO_NOT_UNROLL
    for (uint32_t number = 0; number < work.ac_count; ++number) {
      const BandScan& scan = work.ac[number];
      const uint32_t start = scan.starts[index];
      const bool is_empty = start >= BandScan::kInEmptyRun;
      BitReader reader(scan.words, start % BandScan::kInEmptyRun);
      if (scan.band.refines) {
        refine(scan.band, scan.lookup, reader, is_empty, block);
      } else if (!is_empty) {
        read_first(scan.band, scan.lookup, reader, block);
      }
    }

    constexpr auto kPlaces = zigzag();
    const auto steps = load_aligned<kBlockSamples / 2>(plane.quantiser);
    uint32_t values[kBlockSamples];
    GS_UNROLL
    for (int place = 0; place < kBlockSamples; ++place)
      values[kPlaces[place]] = block[place] * steps.half(kPlaces[place]);
    write_samples(plane, x, y, values);
  }

  static GS_INLINE uint32_t read_dc(const Work& work, uint32_t x, uint32_t y) {
    uint32_t value = 0;
    GS_DO_NOT_UNROLL
    for (uint32_t number = 0; number < work.dc_count; ++number) {
      const auto [source, first_block, across, down] = work.dc[number];
      const BandScan& scan = *source;
      const uint32_t block = (y / down * scan.mcus_across + x / across) * scan.mcu_blocks +
                             first_block + y % down * across + x % across;
      value |= (scan.band.refines ? refining_bit(scan, block, *work.damage) : scan.starts[block])
               << scan.band.low_bit;
    }
    return value;
  }

  static GS_INLINE uint32_t refining_bit(const BandScan& scan, uint32_t block, Damage& damage) {
    const Boundary* boundary = scan.boundaries + block / scan.interval_blocks;
    const uint32_t within = block % scan.interval_blocks;
    const uint32_t bits = lesser(scan.interval_blocks, scan.blocks - (block - within));
    if (boundary[0].bit + bits > boundary[1].bit) {
      damage.needs_cpu = 1;
      return 0;
    }
    const uint32_t bit = boundary[0].bit + within;
    return scan.words[bit / 32] >> (31 - bit % 32) & 1;
  }

  static GS_INLINE void read_first(const Band band, const uint16_t* lookup, BitReader& reader,
                                   const Block block) {
    for (uint32_t place = band.first - 1; place < band.last;) {
      const Symbol symbol = reader.peek(lookup);
      place += symbol.advance();
      if (place > band.last) return;
      block[place] = static_cast<int16_t>(reader.value(symbol) * (1 << band.low_bit));
      reader.skip(symbol.bits());
    }
  }

  // T.81 G.1.2.3, a coefficient at a time, so that the threads of a warp stay together.
  static GS_INLINE void refine(const Band band, const uint16_t* lookup, BitReader& reader,
                               bool is_empty, const Block block) {
    const int unit = 1 << band.low_bit;
    uint32_t gaps = is_empty ? kBlockSamples : 0;  // up to the next new coefficient, and with it
    int next = 0;
    GS_DO_NOT_UNROLL
    for (uint32_t place = band.first; place <= band.last; ++place) {
      if (gaps == 0) {
        const Symbol symbol = reader.peek(lookup);
        gaps = symbol.advance();
        next = reader.value(symbol) * unit;
        reader.skip(symbol.bits());
      }
      const int known = block[place];
      if (known == 0) {
        if (--gaps == 0) block[place] = static_cast<int16_t>(next);
        continue;
      }
      if (reader.window() >> 31 != 0)
        block[place] = static_cast<int16_t>(known + (known < 0 ? -unit : unit));
      reader.skip(1);
    }
  }
};

}  // namespace gs::jpeg

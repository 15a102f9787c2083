// Finds where each block of a progressive scan starts. bands.hpp says why.
#pragma once

#include "jpeg/steps/bands.hpp"

namespace gs::jpeg {

// The scans of a component go side by side, each with a warp, and each one stretch of blocks behind
// the scan before it. A warp's first thread walks, and its others prepare the way.
struct WalkScans {
  using Work = WalkWork;

  static constexpr bool kIsLong = true;
  static constexpr uint32_t kLanes = kThreadBlockSize / kMostAcScans;
  static constexpr uint32_t kStretch = 32;

  // For one block and a refining scan: how many coefficients are there before each gap in its band.
  // Gaps count from 1. The odd count of words keeps the threads in different banks.
  struct Gaps {
    uint8_t before[kBlockSamples];
    uint8_t count;
    uint8_t present;
    uint8_t padding[2];
  };

  struct Walker {
    uint32_t bit;
    uint32_t end_bit;       // of its interval
    uint32_t interval_end;  // the block
    uint32_t empty_blocks;  // that are left of a run
  };

  struct Shared {
    uint64_t present[kMostAcScans][kStretch];  // for the stretches under way: a bit a coefficient
    alignas(16) uint16_t quick[kMostAcScans][kQuickEntries];
    Gaps gaps[kMostAcScans][kStretch];
    Walker walkers[kMostAcScans];
    bool has_failed[kMostAcScans];
  };

  static constexpr uint32_t thread_blocks(const Work& /*work*/) { return 1; }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work work,
                            uint32_t /*rank*/) {
    if (work.scans->band.is_dc()) return walk_dc(thread_block, shared, work);
    for (uint32_t index = 0; index < work.count; ++index)
      copy_quick_table(thread_block, shared.quick[index], work.scans[index].lookup);
    thread_block.each([&](uint32_t index) {
      if (index >= work.count) return;
      shared.walkers[index] = {};
      shared.has_failed[index] = work.scans[index].counts->pieces == 0;
    });

    const uint32_t stretches = ceil_div(work.scans->blocks, kStretch);
    for (uint32_t round = 0; round < stretches + work.count - 1; ++round) {
      const auto has_turn = [&](uint32_t index) {
        return index < work.count && round - index < stretches;
      };
      thread_block.each([&](uint32_t thread) {
        const uint32_t index = thread / kLanes;
        if (has_turn(index))
          prepare(shared, work.scans[index], index, round - index, thread % kLanes);
      });
      thread_block.each([&](uint32_t thread) {
        const uint32_t index = thread / kLanes;
        if (thread % kLanes == 0 && has_turn(index) && !shared.has_failed[index])
          shared.has_failed[index] = !walk(shared, work.scans[index], index, round - index);
      });
    }
    thread_block.each([&](uint32_t index) {
      if (index < work.count && shared.has_failed[index]) work.damage->needs_cpu = 1;
    });
  }

 private:
  // A long code looks invalid there, so that one test finds every symbol that needs more care.
  template <class ThreadBlock>
  static GS_INLINE void copy_quick_table(ThreadBlock& thread_block, uint16_t* to,
                                         const uint16_t* from) {
    thread_block.each([&](uint32_t thread) {
      for (uint32_t entry = thread; entry < kQuickEntries; entry += kThreadBlockSize)
        to[entry] = Symbol{from[entry]}.is_subtable() ? Symbol::invalid().packed : from[entry];
    });
  }

  static GS_INLINE void prepare(Shared& shared, const BandScan& scan, uint32_t index,
                                uint32_t stretch, uint32_t lane) {
    constexpr uint32_t kSectorWords = 8;
    const Band band = scan.band;
    const Walker& walker = shared.walkers[index];
    const uint32_t ahead =
        scan.words[lesser(walker.bit / 32 + lane * kSectorWords, walker.end_bit / 32)];
    uint64_t& present = shared.present[stretch % kMostAcScans][lane];
    if (index == 0) present = 0;
    if (band.refines) {
      Gaps& gaps = shared.gaps[index][lane];
      const uint64_t absent = ~present & band.mask();
      uint32_t count = gaps.before[0] = 0;
      GS_UNROLL
      for (uint32_t place = 1; place < kBlockSamples; ++place) {
        if ((absent >> place & 1) == 0) continue;
        gaps.before[count + 1] = place - band.first - count;
        ++count;
      }
      gaps.count = count;
      gaps.present = band.last + 1 - band.first - count;
    }
    keep_loads(ahead);
  }

  // These return false if the data is faulty.

  static GS_INLINE bool walk(Shared& shared, const BandScan scan, uint32_t index,
                             uint32_t stretch) {
    Walker walker = shared.walkers[index];
    BitReader reader(scan.words, walker.bit);
    const uint32_t end = lesser((stretch + 1) * kStretch, scan.blocks);
    GS_DO_NOT_UNROLL
    for (uint32_t block = stretch * kStretch; block < end; ++block) {
      if (block == walker.interval_end) enter_interval(scan, block, reader, walker);
      scan.starts[block] = reader.bit() | (walker.empty_blocks != 0 ? BandScan::kInEmptyRun : 0);
      uint64_t& present = shared.present[stretch % kMostAcScans][block % kStretch];
      const bool is_sound =
          scan.band.refines
              ? pass_refinement(scan, shared.quick[index], shared.gaps[index][block % kStretch],
                                reader, walker, present)
              : pass_first(scan, shared.quick[index], reader, walker, present);
      if (!is_sound || reader.bit() > walker.end_bit) return false;
    }
    walker.bit = reader.bit();
    shared.walkers[index] = walker;
    return true;
  }

  static GS_INLINE void enter_interval(const BandScan& scan, uint32_t block, BitReader& reader,
                                       Walker& walker) {
    const Boundary* boundary = scan.boundaries + block / scan.interval_blocks;
    walker = {0, boundary[1].bit, block + scan.interval_blocks, 0};
    reader.jump_to(boundary[0].bit);
  }

  static GS_INLINE bool start_empty_run(Symbol symbol, BitReader& reader, Walker& walker) {
    walker.empty_blocks = (1U << symbol.value_bits()) + reader.extra_bits(symbol) - 1;
    reader.skip(symbol.bits());
    return !symbol.is_invalid();
  }

  static GS_INLINE bool pass_first(const BandScan& scan, const uint16_t* quick, BitReader& reader,
                                   Walker& walker, uint64_t& present) {
    if (walker.empty_blocks != 0) {
      --walker.empty_blocks;
      return true;
    }
    const uint32_t last = scan.band.last;
    uint64_t found = present;
    uint32_t place = scan.band.first - 1;
    Symbol symbol{};
    do {
      // This loop is most of the work, and has no branch but its own.
      for (bool is_plain = true; is_plain;) {
        symbol = reader.glance(quick);
        is_plain = place + symbol.advance() < last;
        reader.skip(is_plain ? symbol.bits() : 0);
        place += is_plain ? symbol.advance() : 0;
        found |= uint64_t{is_plain && symbol.value_bits() != 0} << place;
      }
      if (symbol.is_invalid()) symbol = reader.peek(scan.lookup);
      place += symbol.advance();
      if (place > last) break;
      reader.skip(symbol.bits());
      found |= uint64_t{symbol.value_bits() != 0} << place;
    } while (place < last);
    present = found;
    return place == last || (ends_band(symbol) && start_empty_run(symbol, reader, walker));
  }

  // A symbol's run counts gaps, and each coefficient that it passes has one bit.
  static GS_INLINE bool pass_refinement(const BandScan& scan, const uint16_t* quick,
                                        const Gaps& gaps, BitReader& reader, Walker& walker,
                                        uint64_t& present) {
    const uint32_t all = gaps.present;
    if (walker.empty_blocks != 0) {
      --walker.empty_blocks;
      reader.skip(all);
      return true;
    }
    const uint32_t count = gaps.count;
    const uint32_t width = all + count;
    uint64_t found = 0;
    uint32_t gap = 0;
    uint32_t passed = 0;
    Symbol symbol{};
    const auto pass_if = [&](bool passes) GS_INLINE_LAMBDA {
      const uint32_t next = passes ? gap + symbol.advance() : gap;
      const uint32_t base = reader.bit() - passed + (passes ? symbol.bits() : 0);
      gap = next;
      passed = gaps.before[next];
      reader.jump_to(base + passed);
      found |= uint64_t{passes ? symbol.value_bits() : 0} << (gap + passed);
    };
    bool fits = true;
    while (fits && gap + passed < width) {
      for (bool is_plain = true; is_plain;) {
        symbol = reader.glance(quick);
        is_plain = gap + symbol.advance() < count;
        pass_if(is_plain);
      }
      if (symbol.is_invalid()) symbol = reader.peek(scan.lookup);
      fits = gap + symbol.advance() <= count;
      if (fits) pass_if(true);
    }
    present |= found << (scan.band.first - 1);
    if (fits) return true;
    if (!ends_band(symbol) || !start_empty_run(symbol, reader, walker)) return false;
    reader.skip(all - passed);
    return true;
  }

  template <class ThreadBlock>
  static GS_INLINE void walk_dc(ThreadBlock& thread_block, Shared& shared, const Work& work) {
    const BandScan scan = *work.scans;
    const uint32_t components = (scan.components >> 2 * (scan.mcu_blocks - 1)) + 1;
    for (uint32_t index = 0; index < components; ++index)
      copy_quick_table(thread_block, shared.quick[index], scan.lookup + index * kQuickEntries);
    thread_block.each([&](uint32_t thread) {
      if (thread == 0 && (scan.counts->pieces == 0 || !add_up_dc(shared, scan)))
        work.damage->needs_cpu = 1;
    });
  }

  static GS_INLINE bool add_up_dc(const Shared& shared, const BandScan& scan) {
    BitReader reader(scan.words, 0);
    Walker walker{};
    DcSums sums{};
    GS_DO_NOT_UNROLL
    for (uint32_t block = 0, in_mcu = 0; block < scan.blocks; ++block) {
      if (block == walker.interval_end) {
        enter_interval(scan, block, reader, walker);
        sums = {};
      }
      const int component = static_cast<int>(scan.components >> 2 * in_mcu & 3);
      in_mcu = in_mcu + 1 < scan.mcu_blocks ? in_mcu + 1 : 0;
      Symbol symbol = reader.glance(shared.quick[component]);
      if (symbol.is_invalid()) symbol = reader.peek(scan.lookup, component);
      sums = sums + DcSums{uint64_t{static_cast<uint16_t>(reader.value(symbol))} << 16 * component};
      reader.skip(symbol.bits());
      scan.starts[block] = sums.of(component);
      if (symbol.is_invalid() || reader.bit() > walker.end_bit) return false;
    }
    return true;
  }
};

}  // namespace gs::jpeg

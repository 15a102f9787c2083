// Decodes each piece from its true state, and adds up the DC differences.
#pragma once

#include "jpeg/steps/route.hpp"

namespace gs::jpeg {

struct WriteCoefficients {
  using Work = ScanWork;
  using Shared = HuffmanLookup;

  static constexpr uint32_t thread_blocks(const Work& scan) {
    return ceil_div<uint32_t>(scan.max_boundaries, kThreadBlockSize);
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& lookup, const Work scan,
                            uint32_t rank) {
    const uint32_t pieces = scan.counts->pieces;
    if (rank * kThreadBlockSize >= pieces) return;
    copy_together(thread_block, &lookup, scan.lookup, scan.lookup_bytes);
    thread_block.each([&](uint32_t thread) {
      const uint32_t boundary = rank * kThreadBlockSize + thread;
      if (boundary < pieces && is_entry(scan.entries[boundary])) decode(scan, lookup, boundary);
    });
  }

 private:
  static GS_INLINE bool is_within_interval(const Work& scan, uint32_t boundary, uint32_t bit) {
    const uint32_t interval = scan.boundaries[boundary].interval;
    while (scan.boundaries[++boundary].bit < bit) {
      if (scan.boundaries[boundary].interval != interval) return false;
    }
    return true;
  }

  static GS_INLINE void decode(const Work& scan, const HuffmanLookup& lookup, uint32_t boundary) {
    const Link entry = scan.entries[boundary];
    const Boundary from = scan.boundaries[boundary];
    const Boundary to = scan.boundaries[scan.links[entry.node].node / kNodesPerBoundary];
    const uint32_t first_mcu = from.interval * scan.dc.interval_mcus;
    const uint32_t first = first_mcu * scan.mcu_blocks + (entry.blocks - Link::kRestarted);
    const uint32_t end = lesser(first_mcu + scan.dc.interval_mcus, scan.mcus) * scan.mcu_blocks;
    if (first >= end) return;  // padding, or junk before a marker

    Cursor cursor(scan, lookup, from.bit, scan.states[entry.node]);
    cursor.prefetch_to(to.bit);
    int16_t* const first_block = scan.coefficients + size_t{first} * kBlockSamples;
    Symbol all{};
    while (cursor.bit() < to.bit && cursor.blocks() < end - first) {
      const uint32_t window = cursor.window();
      const uint32_t coefficient = cursor.coefficient();
      int16_t* const block = first_block + size_t{cursor.blocks()} * kBlockSamples;
      const Symbol symbol = cursor.next();
      all.packed |= symbol.packed;
      // libjpeg puts a coefficient that is past the block's end in its last place. A symbol with no
      // value writes a zero where there is one.
      block[lesser<uint32_t>(coefficient + symbol.advance(), kBlockSamples) - 1] =
          static_cast<int16_t>(value_of(symbol, window));
    }

    const bool is_finished = first + cursor.blocks() == end;
    if (is_finished ? !is_within_interval(scan, boundary, cursor.bit())
                    : to.interval != from.interval) {
      scan.damage->ends_early = 1;
    } else if (all.is_invalid()) {
      scan.damage->invalid_code = 1;
    }
  }
};

struct DcStep {
  using Work = ScanWork;
  struct Shared {
    DcSums sums[kThreadBlockSize];
  };
};

struct SumDc : DcStep {
  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.mcu_runs(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const uint32_t first = rank * kThreadBlockSize;
    thread_block.each([&](uint32_t thread) {
      shared.sums[thread] = first + thread < scan.mcus ? sum_mcu(scan, first + thread) : DcSums{};
    });
    const DcSums total = thread_block.sum_before(shared.sums);
    thread_block.each([&](uint32_t thread) {
      if (first + thread < scan.mcus) scan.dc.before_mcu[first + thread] = shared.sums[thread];
      if (thread == 0) scan.dc.before_run[rank] = total;
    });
  }

 private:
  static GS_INLINE DcSums sum_mcu(const Work& scan, uint32_t mcu) {
    int16_t* values = scan.dc.in_mcu + mcu * scan.mcu_blocks;
    const int16_t* coefficients = scan.coefficients + size_t{mcu} * scan.mcu_blocks * kBlockSamples;
    uint16_t differences[kMaxMcuBlocks] = {};
    GS_UNROLL
    for (uint32_t block = 0; block < kMaxMcuBlocks; ++block) {
      if (block < scan.mcu_blocks) differences[block] = coefficients[block * kBlockSamples];
    }
    DcSums sums{};
    GS_UNROLL
    for (uint32_t block = 0; block < kMaxMcuBlocks; ++block) {
      if (block >= scan.mcu_blocks) break;
      const int component = static_cast<int>(scan.components >> 2 * block & 3);
      sums = sums + DcSums{uint64_t{differences[block]} << 16 * component};
      values[block] = static_cast<int16_t>(sums.of(component));
    }
    return sums;
  }
};

struct CarryDc : DcStep {
  static constexpr uint32_t thread_blocks(const Work& /*scan*/) { return 1; }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t /*rank*/) {
    accumulate(thread_block, shared.sums, scan.dc.before_run, scan.mcu_runs());
  }
};

// The sum of a component's differences from the start of the block's interval.
GS_INLINE uint32_t predicted_dc(const DcTables& dc, int component, uint32_t mcu, uint32_t block) {
  const auto before = [&](uint32_t index) {
    return dc.before_mcu[index].of(component) +
           dc.before_run[index / kThreadBlockSize].of(component);
  };
  return dc.in_mcu[block] + before(mcu) - before(mcu - mcu % dc.interval_mcus);
}

}  // namespace gs::jpeg

// Takes the stuffed zeros and the markers out of a scan, and cuts what is left into pieces.
#pragma once

#include "jpeg/steps/machine.hpp"

namespace gs::jpeg {

// Calls on_byte(value) for each byte of data in a run, and on_marker(code) for each marker.
template <class OnByte, class OnMarker>
GS_INLINE void read_run(const StuffedScan& scan, uint32_t run, OnByte on_byte, OnMarker on_marker) {
  if (run >= scan.runs) return;
  const uint8_t* start = scan.stuffed + run * kRunBytes;
  const auto bytes = load_aligned<kRunBytes / 4>(start);
  const uint32_t after = start[kRunBytes];
  uint32_t previous = start[-1];
  GS_UNROLL
  for (int index = 0; index < static_cast<int>(kRunBytes); ++index) {
    const uint32_t byte = bytes.byte(index);
    const uint32_t next = index + 1 < static_cast<int>(kRunBytes) ? bytes.byte(index + 1) : after;
    if (byte == 0xFF ? next == 0 : previous != 0xFF) {
      on_byte(byte);
    } else if (byte == 0xFF && next != 0xFF) {
      on_marker(next);
    }
    previous = byte;
  }
}

struct TallyStep {
  using Work = StuffedScan;
  struct Shared {
    Tally tallies[kThreadBlockSize];
  };

  // Leaves each thread the tally of the thread block's runs before its own, and returns that of
  // all.
  template <class ThreadBlock>
  static GS_INLINE Tally tally_runs(ThreadBlock& thread_block, Shared& shared, const Work& scan,
                                    uint32_t rank) {
    thread_block.each([&](uint32_t thread) {
      Tally tally{};
      read_run(
          scan, rank * kThreadBlockSize + thread, [&](uint32_t) { ++tally.bytes; },
          [&](uint32_t) { ++tally.markers; });
      shared.tallies[thread] = tally;
    });
    return thread_block.sum_before(shared.tallies);
  }
};

struct CountBytes : TallyStep {
  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.run_thread_blocks(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const Tally total = tally_runs(thread_block, shared, scan, rank);
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) scan.tallies[rank] = total;
    });
  }
};

struct PlaceBytes : TallyStep {
  static constexpr uint32_t thread_blocks(const Work& /*scan*/) { return 1; }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t /*rank*/) {
    accumulate(thread_block, shared.tallies, scan.tallies, scan.run_thread_blocks());
  }
};

// The marker that follows the last interval ends the scan, whichever it is.
struct MoveBytes : TallyStep {
  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.run_thread_blocks(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const Tally earlier = scan.tallies[rank];
    if (earlier.markers >= scan.intervals) return;
    tally_runs(thread_block, shared, scan, rank);
    thread_block.each([&](uint32_t thread) {
      move_run(scan, rank * kThreadBlockSize + thread, earlier + shared.tallies[thread]);
    });
  }

 private:
  static GS_INLINE void move_run(const Work& scan, uint32_t run, Tally seen) {
    const auto add_boundary = [&] {
      const uint32_t index = (seen.bytes >> scan.piece_shift) + seen.markers;
      scan.boundaries[index] = {8 * seen.bytes, seen.markers};
      return index;
    };
    const auto on_byte = [&](uint32_t byte) {
      if (seen.markers >= scan.intervals) return;
      reinterpret_cast<uint8_t*>(scan.words)[seen.bytes++ ^ 3] = byte;
      if ((seen.bytes & ((1U << scan.piece_shift) - 1)) == 0) add_boundary();
    };
    const auto on_marker = [&](uint32_t code) {
      constexpr uint32_t kFirstRestart = 0xD0;
      constexpr uint32_t kEndOfImage = 0xD9;
      if (seen.markers >= scan.intervals) return;
      const uint32_t expected = kFirstRestart + seen.markers++ % 8;
      const uint32_t index = add_boundary();
      if (seen.markers == scan.intervals) {
        scan.counts->pieces = index;
      } else if (code == kEndOfImage) {
        scan.damage->ends_early = 1;
      } else if (code != expected) {
        scan.damage->wrong_marker = 1;
      }
    };
    if (run == 0) add_boundary();
    read_run(scan, run, on_byte, on_marker);
  }
};

}  // namespace gs::jpeg

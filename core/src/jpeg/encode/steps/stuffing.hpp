// Joins the runs' bits into bytes, puts a zero after each 0xFF, and sends them to the file.
#pragma once

#include "jpeg/encode/steps/work.hpp"

namespace gs::jpeg::encode {

// The bytes that start in one run. The last may end in the next run.
class RunBytes {
 public:
  // A thread takes this many at a time.
  static constexpr uint32_t kShare = 8;
  static constexpr uint32_t kRound = kShare * kThreadBlockSize;

  GS_INLINE RunBytes(const ScanWork& scan, uint32_t run, uint32_t bits_before)
      : words_(scan.words_of(run)),
        bits_(scan.run_bits[run]),
        following_(run + 1 < scan.runs() ? *scan.words_of(run + 1) : 0),
        first_bit_(-bits_before % 8) {}

  GS_INLINE uint32_t size() const { return (bits_ + 7 - first_bit_) / 8; }

  // Calls use(byte) for those of a share.
  template <class Use>
  GS_INLINE void each_from(uint32_t first, Use use) const {
    if (first >= size()) return;
    GS_UNROLL
    for (uint32_t offset = 0; offset < kShare; offset += 4) {
      const uint32_t bit = first_bit_ + 8 * (first + offset);
      uint32_t word = shift_in(words_[bit / 32], words_[bit / 32 + 1], bit);
      if (bits_ - bit < 32) word |= following_ >> (bits_ - bit);
      GS_UNROLL
      for (uint32_t byte = 0; byte < 4; ++byte) {
        if (first + offset + byte < size()) use(word >> (24 - 8 * byte) & 0xFF);
      }
    }
  }

  GS_INLINE uint32_t stuffed_size_from(uint32_t first) const {
    uint32_t count = 0;
    each_from(first, [&](uint32_t byte) { count += byte == 0xFF ? 2 : 1; });
    return count;
  }

 private:
  const uint32_t* words_;
  uint32_t bits_;
  uint32_t following_;
  uint32_t first_bit_;
};

// Each thread block adds up the earlier runs itself, which is quicker than another step.
template <class ThreadBlock, class Sum>
GS_INLINE Sum sum_of(ThreadBlock& thread_block, Sum (&shared)[kThreadBlockSize],
                     const uint32_t* values, uint32_t count) {
  thread_block.each([&](uint32_t thread) {
    Sum sum = 0;
    for (uint32_t index = thread; index < count; index += kThreadBlockSize) sum += values[index];
    shared[thread] = sum;
  });
  return thread_block.sum_before(shared);
}

struct CountStuffing {
  using Work = ScanWork;
  struct Shared {
    uint32_t sums[kThreadBlockSize];
  };

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.runs(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const RunBytes bytes(scan, rank, sum_of(thread_block, shared.sums, scan.run_bits, rank));
    thread_block.each([&](uint32_t thread) {
      shared.sums[thread] = 0;
      for (uint32_t at = thread * RunBytes::kShare; at < bytes.size(); at += RunBytes::kRound)
        shared.sums[thread] += bytes.stuffed_size_from(at);
    });
    const uint32_t total = thread_block.sum_before(shared.sums);
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) scan.run_bytes[rank] = total;
    });
  }
};

// Into the draft, by way of shared memory, so that the stores are wide.
struct WriteBytes {
  using Work = ScanWork;
  struct Shared {
    alignas(16) uint8_t gathered[2 * RunBytes::kRound + 16];
    uint64_t wide_sums[kThreadBlockSize];
    uint32_t sums[kThreadBlockSize];
  };

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.runs(); }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    uint64_t start =
        scan.header_bytes + sum_of(thread_block, shared.wide_sums, scan.run_bytes, rank);
    for (uint32_t table = 0; table < scan.tables(); ++table)
      start += scan.codes->listed_symbols[table];
    const uint64_t end = start + scan.run_bytes[rank];
    thread_block.each([&](uint32_t thread) {
      if (thread == 0 && rank == 0) scan.extent->start = start;
      if (thread == 0 && rank + 1 == scan.runs()) scan.extent->end = end;
    });
    if (end > scan.capacity) return;

    const RunBytes bytes(scan, rank, sum_of(thread_block, shared.sums, scan.run_bits, rank));
    uint8_t* to = scan.draft + start;
    for (uint32_t first = 0; first < bytes.size(); first += RunBytes::kRound)
      to += write_round(thread_block, shared, bytes, first, to);
  }

 private:
  template <class ThreadBlock>
  static GS_INLINE uint32_t write_round(ThreadBlock& thread_block, Shared& shared,
                                        const RunBytes& bytes, uint32_t first, uint8_t* to) {
    const uint32_t skew = reinterpret_cast<uintptr_t>(to) % 16;
    thread_block.each([&](uint32_t thread) {
      shared.sums[thread] = bytes.stuffed_size_from(first + thread * RunBytes::kShare);
    });
    const uint32_t size = thread_block.sum_before(shared.sums);
    thread_block.each([&](uint32_t thread) {
      uint8_t* next = shared.gathered + skew + shared.sums[thread];
      bytes.each_from(first + thread * RunBytes::kShare, [&](uint32_t byte) {
        *next++ = byte;
        if (byte == 0xFF) *next++ = 0;
      });
    });
    const uint8_t* from = shared.gathered + skew;
    const uint32_t head = lesser(-skew % 16, size);
    const uint32_t tail = size - (size - head) % 16;
    thread_block.each([&](uint32_t thread) {
      for (uint32_t at = head + 16 * thread; at < tail; at += 16 * kThreadBlockSize)
        store_aligned(to + at, load_aligned<4>(from + at));
      if (thread < head) to[thread] = from[thread];
      if (tail + thread < size) to[tail + thread] = from[tail + thread];
    });
    return size;
  }
};

// The file is in the host's memory. Stores that wait for the bus hold up their multiprocessors, so
// only a few thread blocks make them.
struct SendBytes {
  using Work = ScanWork;
  using Shared = NothingShared;

  static constexpr uint32_t thread_blocks(const Work& scan) { return scan.senders; }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& /*shared*/, const Work scan,
                            uint32_t rank) {
    constexpr int kChunk = sizeof(Words<4>);
    const auto start = static_cast<int64_t>(scan.extent->start);
    const auto end = static_cast<int64_t>(scan.extent->end);
    const int64_t first_line =
        start - static_cast<int64_t>((reinterpret_cast<uintptr_t>(scan.file) + start) % kLineBytes);
    thread_block.each([&](uint32_t thread) {
      if (thread == 0 && rank == 0) scan.report->data_end = end;
      if (scan.extent->end > scan.capacity) return;
      const int64_t stride = int64_t{scan.senders} * kThreadBlockSize * kChunk;
      for (int64_t at = first_line + int64_t{rank * kThreadBlockSize + thread} * kChunk; at < end;
           at += stride) {
        if (at >= start && at + kChunk <= end) {
          store_aligned(scan.file + at, load_aligned<4>(scan.draft + at));
          continue;
        }
        for (int64_t byte = at < start ? start : at; byte < lesser(at + kChunk, end); ++byte)
          scan.file[byte] = scan.draft[byte];
      }
    });
  }
};

}  // namespace gs::jpeg::encode

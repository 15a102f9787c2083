// Finds states in which a decoder may arrive at each boundary, and links each to a later one.
//
// A decoder that starts at a wrong bit soon falls into step with the codes, but stays wrong about
// its phase: which block of the MCU it is in. So each piece is tried in every phase.
#pragma once

#include "jpeg/steps/cursor.hpp"

namespace gs::jpeg {

struct GuessStates {
  using Work = ScanWork;
  struct Shared {
    HuffmanLookup lookup;
    uint32_t states[kThreadBlockSize];
    uint32_t kept[kThreadBlockSize];
    uint32_t first_guess;
  };

  static constexpr uint32_t thread_block_boundaries(const Work& scan) {
    return kThreadBlockSize / scan.guesses_per_boundary;
  }
  static constexpr uint32_t thread_blocks(const Work& scan) {
    return ceil_div(scan.max_boundaries, thread_block_boundaries(scan));
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& shared, const Work scan,
                            uint32_t rank) {
    const uint32_t first = rank * thread_block_boundaries(scan);
    const uint32_t pieces = scan.counts->pieces;
    if (first >= pieces) return;
    const uint32_t count = lesser(thread_block_boundaries(scan), pieces - first);
    const uint32_t guesses = scan.guesses_per_boundary;

    copy_together(thread_block, &shared.lookup, scan.lookup, scan.lookup_bytes);
    thread_block.each([&](uint32_t thread) {
      if (thread < count * guesses) {
        shared.states[thread] =
            guess(scan, shared.lookup, first + thread / guesses, thread % guesses);
      }
    });
    thread_block.each([&](uint32_t thread) {
      shared.kept[thread] =
          thread < count ? make_nodes(scan, first + thread, shared.states + thread * guesses) : 0;
    });
    const uint32_t total = thread_block.sum_before(shared.kept);
    thread_block.each([&](uint32_t thread) {
      if (thread == 0) shared.first_guess = fetch_add(scan.counts->guesses, total);
    });
    thread_block.each([&](uint32_t thread) {
      if (thread >= count) return;
      uint32_t node = (first + thread) * kNodesPerBoundary;
      const uint32_t end = thread + 1 < count ? shared.kept[thread + 1] : total;
      for (uint32_t index = shared.kept[thread]; index < end; ++index)
        scan.guessed[shared.first_guess + index] = node++;
    });
  }

 private:
  // Decodes the piece before the boundary.
  static GS_INLINE uint32_t guess(const Work& scan, const HuffmanLookup& lookup, uint32_t boundary,
                                  uint32_t attempt) {
    if (boundary == 0) return kStartState;
    const Boundary from = scan.boundaries[boundary - 1];
    const Boundary to = scan.boundaries[boundary];
    if (from.interval != to.interval) return kStartState;
    const bool is_known = boundary == 1 || scan.boundaries[boundary - 2].interval != from.interval;

    // On a blank page the data repeats, and a wrong start may stay wrong for ever. With a start
    // that varies from piece to piece, one of the next few is right.
    const uint32_t offset = (boundary * 0x9E3779B9U >> 28) + attempt / scan.phases;
    Cursor cursor(scan, lookup, from.bit,
                  is_known ? kStartState : pack_state(offset, 0, attempt % scan.phases));
    cursor.skim_to(to.bit);
    return cursor.state_at(to.bit);
  }

  // One for each state that differs from the others. Returns how many.
  static GS_INLINE uint32_t make_nodes(const Work& scan, uint32_t boundary,
                                       const uint32_t* states) {
    uint32_t count = 0;
    for (uint32_t attempt = 0; attempt < scan.guesses_per_boundary; ++attempt) {
      uint32_t same = 0;
      while (states[same] != states[attempt]) ++same;
      if (same == attempt) scan.states[boundary * kNodesPerBoundary + count++] = states[attempt];
    }
    return count;
  }
};

// Decodes on from a node until it meets another, and links them. Where there is room on the way it
// makes new nodes, for others to meet.
class Follower {
 public:
  GS_INLINE Follower(const ScanWork& scan, const HuffmanLookup& lookup, uint32_t node)
      : scan_(scan),
        node_(node),
        boundary_(node / kNodesPerBoundary),
        interval_(scan.boundaries[boundary_].interval),
        next_(scan.boundaries[boundary_ + 1]),
        cursor_(scan, lookup, scan.boundaries[boundary_].bit, scan.states[node]) {}

  // Since its last node.
  GS_INLINE uint32_t pieces_passed() const { return boundary_ - node_ / kNodesPerBoundary; }

  // Goes to the next boundary. False once the link is made.
  GS_INLINE bool step() {
    const uint32_t first_node = ++boundary_ * kNodesPerBoundary;
    const Boundary end = next_;
    if (end.interval != interval_) {
      scan_.links[node_] = {first_node, Link::kRestarted};
      return false;
    }
    next_ = scan_.boundaries[boundary_ + 1];
    const uint32_t first_state = scan_.states[first_node];
    cursor_.skim_to(end.bit);
    keep_loads(first_state);

    const uint32_t state = cursor_.state_at(end.bit);
    for (uint32_t other = first_node; other < first_node + kNodesPerBoundary; ++other) {
      uint32_t found = scan_.states[other];
      if (found == 0) found = set_if_zero(scan_.states[other], state);
      if (found != 0 && found != state) continue;
      scan_.links[node_] = {other, cursor_.blocks() - linked_blocks_};
      node_ = other;
      linked_blocks_ = cursor_.blocks();
      return found == 0;
    }
    return true;
  }

 private:
  const ScanWork& scan_;
  uint32_t node_;
  uint32_t boundary_;
  uint32_t interval_;
  Boundary next_;
  Cursor cursor_;
  uint32_t linked_blocks_ = 0;
};

struct FollowGuesses {
  using Work = ScanWork;
  using Shared = HuffmanLookup;

  // A follower that finds no room for so many pieces gives up. That keeps the work in proportion to
  // the data, whatever the data is.
  static constexpr uint32_t kPatience = 256;

  static constexpr uint32_t thread_blocks(const Work& scan) {
    return ceil_div<uint32_t>(scan.max_boundaries * scan.guesses_per_boundary, kThreadBlockSize);
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& lookup, const Work scan,
                            uint32_t rank) {
    const uint32_t guesses = scan.counts->guesses;
    if (rank * kThreadBlockSize >= guesses) return;
    copy_together(thread_block, &lookup, scan.lookup, scan.lookup_bytes);
    thread_block.each([&](uint32_t thread) {
      const uint32_t index = rank * kThreadBlockSize + thread;
      Follower follower(scan, lookup, scan.guessed[lesser(index, guesses - 1)]);
      for (bool goes_on = index < guesses; any_in_step(goes_on);)
        goes_on = goes_on && follower.step() && follower.pieces_passed() < kPatience;
    });
  }
};

}  // namespace gs::jpeg

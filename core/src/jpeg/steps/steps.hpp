// Every step of a decode, in order. machine.hpp says what a step is.
#pragma once

#include "jpeg/steps/colour.hpp"
#include "jpeg/steps/gather.hpp"
#include "jpeg/steps/idct.hpp"
#include "jpeg/steps/unstuff.hpp"
#include "jpeg/steps/walk.hpp"

#define GS_FOR_EACH_JPEG_STEP(X) \
  X(CountBytes)                  \
  X(PlaceBytes)                  \
  X(MoveBytes)                   \
  X(GuessStates)                 \
  X(FollowGuesses)               \
  X(CrossTiles)                  \
  X(JoinTiles)                   \
  X(EnterPieces)                 \
  X(WriteCoefficients)           \
  X(SumDc)                       \
  X(CarryDc)                     \
  X(TransformBlocks)             \
  X(WalkScans)                   \
  X(GatherBlocks)                \
  X(MakePixels)                  \
  X(CopyRows)

namespace gs::jpeg {

struct CopyRows {
  using Work = CopyWork;
  using Shared = NothingShared;

  static constexpr uint32_t thread_blocks(const Work& copy) { return copy.rows; }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& /*shared*/, const Work copy,
                            uint32_t row) {
    const auto y = static_cast<int>(row);
    thread_block.each([&](uint32_t thread) {
      for (auto x = static_cast<int>(thread); x < copy.row_bytes; x += kThreadBlockSize)
        copy.to.row(y)[x] = copy.from.row(y)[x];
    });
  }
};

}  // namespace gs::jpeg

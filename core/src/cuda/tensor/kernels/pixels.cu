// The tensor-core kernel for any stage: a warp brings every channel of an MMA tile together before
// it writes, so planes may be packed, mixed, converted or laid out anew. An output tile has both
// passes for its part of the picture, so that they share the source in shared memory.

#include <tuple>

#include "cuda/tensor/kernels/curve_tables.cuh"
#include "cuda/tensor/kernels/entry.cuh"
#include "cuda/tensor/kernels/luma_and_chroma.cuh"
#include "cuda/tensor/kernels/sources.cuh"
#include "cuda/tensor/kernels/tile_scheduler.cuh"

namespace gs::cuda {
namespace {

template <ColourWork kColour>
using TablesFor =
    std::conditional_t<kColour == ColourWork::kPqToSdrCodes, SdrTables,
                       std::conditional_t<kColour >= ColourWork::kFromPq, PqTable, NoTables>>;

// Each of these waits for the previous kernel, which may be measuring.

template <ColourWork kColour, bool kIsMeasured>
GS_INLINE void apply_colour(const ColourOps& ops, NoTables, PixelQuads<2>& pixels) {
  wait_for_previous_kernel();
  apply_colour_ops<false>(ops, pixels);
}

// At a place that is known, the tone map's numbers are operands and need no loads.
template <ColourWork kColour, bool kIsMeasured>
GS_INLINE void apply_colour(const ColourOps& ops, const PqTable& table, PixelQuads<2>& pixels) {
  constexpr int kNext = reshapes(kColour) ? 2 : 1;
  wait_for_previous_kernel();
  if constexpr (reshapes(kColour)) reshape(ops.frame->reshaping, pixels);
  table.decode_pq(pixels);
  if constexpr (kColour >= ColourWork::kPqToSdr) {
    map_tones<kIsMeasured>(ops.at[kNext].tone, ops.frame, pixels);
  } else {
    const bool maps_tones = ops.at[kNext].kind == ColourOpKind::kToneMap;
    if (maps_tones) map_tones(ops.at[kNext].tone, ops.frame, pixels);
    encode_mapped_light(ops, maps_tones ? kNext + 1 : kNext, pixels);
  }
}

// The host has made the mix give positions. This leaves a gain in each pixel's note.
template <ColourWork kColour, bool kIsMeasured>
GS_INLINE void apply_colour(const ColourOps& ops, const SdrTables& tables, PixelQuads<2>& pixels) {
  const ToneMap& tone = ops.at[1].tone;
  tables.decode_pq(pixels);
  prepare_tones(tone, pixels);
  wait_for_previous_kernel();
  map_to_shares<kIsMeasured>(tone, ops.frame, {1 / kPositionsInAShare, kPositionsInAShare, 0},
                             kPositionOfNoShare, pixels);
  tables.encode_shares(pixels);
}

template <class Source, ColourWork kColour, class Scheduler>
GS_INLINE void run_task(const PixelsParams& params, const PassJob& job,
                        const TablesFor<kColour>& tables, const Scheduler& scheduler) {
  const TilePlace tile = scheduler.place();
  const Task& task = scheduler.task();
  const unsigned index = tile.x * job.strips + task.strip;
  const RowGroups row_groups(task, tile.y * job.row_groups, job.destination);
  Source source(job, {index, row_groups.first, scheduler.buffer_address()});
  scheduler.await_windows();

  if (index * kGroup >= job.destination.width || row_groups.first >= row_groups.end)
    return scheduler.release_windows();
  const int x = index * kGroup + own_quad() * kQuad;
#pragma unroll 1
  for (unsigned row_group = row_groups.first; row_group < row_groups.end; ++row_group) {
    PixelQuads<2> quads;
    source.compute(job, quads);
    row_group + 1 < row_groups.end ? source.move_to(job, row_group + 1)
                                   : scheduler.release_windows();
    const int y = row_group * kGroup + own_row();
    if constexpr (kColour == ColourWork::kNone) {
      quads.write(job.destination, x, y);
    } else {
      quads.convert_and_write<kColour == ColourWork::kPqToSdrCodes>(
          [&](auto& pixels)
              GS_INLINE_LAMBDA { apply_colour<kColour, false>(params.colour, tables, pixels); },
          job.recodes, job.destination, x, y);
    }
  }
}

// In the order of PixelSource.
template <class Sample, Precision kPrecision>
using Sources =
    std::tuple<Unscaled420<Sample, kPrecision>, ShrunkYuv<Sample, kPrecision>,
               YuvToRgb<Sample, kPrecision>, UnscaledYuv<Sample, kPrecision>,
               Yuv<Sample, kPrecision>, Planes<Sample, kPrecision>, Packed<Sample, kPrecision>>;

template <KernelId kId>
GS_INLINE void run_passes(const PixelsParams& params) {
  using Source =
      std::tuple_element_t<static_cast<size_t>(kVariant<kId>.pixels.source),
                           Sources<SampleOf<kVariant<kId>.sample>, kVariant<kId>.precision>>;
  constexpr ColourWork kColour = kVariant<kId>.pixels.colour;
  constexpr int kPasses = kVariant<kId>.pixels.passes;

  const auto locate = [&](unsigned tile) {
    return TilePlace{0, static_cast<int>(params.tiles_across.remainder_of(tile)),
                     static_cast<int>(params.tiles_across.quotient_of(tile)), params.windows,
                     params.window_count};
  };
  const TablesFor<kColour> tables(params.curves);
  constexpr NextLaunch kNextLaunch =
      kColour == ColourWork::kNone ? NextLaunch::kAtFirstTile : NextLaunch::kAtLastTile;
  TileScheduler<decltype(locate), kNextLaunch> scheduler(params.schedule, locate);
#pragma unroll 1
  for (; !scheduler.is_over(); scheduler.next()) {
    if constexpr (kVariant<kId>.pixels.makes_luma_and_chroma()) {
      run_luma_or_chroma_task<Source, kColour == ColourWork::kPqToSdrCodes>(
          params, scheduler, [&](auto& pixels) GS_INLINE_LAMBDA {
            apply_colour<kColour, true>(params.colour, tables, pixels);
          });
    } else {
      run_task<Source, kColour>(params, params.jobs[kPasses > 1 ? scheduler.task().pass : 0],
                                tables, scheduler);
    }
  }
  wait_for_previous_kernel();  // so that whatever waits for this one has both
}

}  // namespace

#define GS_ENTRY(name, warps, twin, ...) GS_ENTRY_##twin(name, PixelsParams, run_passes)
GS_FOR_EACH_PIXELS_KERNEL(GS_ENTRY)

}  // namespace gs::cuda

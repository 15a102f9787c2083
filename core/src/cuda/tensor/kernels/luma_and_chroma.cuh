// The pixel kernel's task for `tonemap=auto` to YUV, whose first pass makes luma and whose second
// makes chroma. That work is limited by instructions, so each pass has its own code to read and to
// write, with its parameters at a known place. They share the code for colour, because two copies
// overflow the instruction cache.
#pragma once

#include "cuda/tensor/kernels/pass_sources.cuh"
#include "cuda/tensor/kernels/tile_scheduler.cuh"

namespace gs::cuda {

// Makes the codes of the MMA tiles down a strip, and stores them.
class CodeWriter {
 public:
  struct Biases {
    DitherQuad rows[2];
  };

  template <class Pass>
  GS_INLINE CodeWriter(Pass, const PassJob& job, const StripPlace& place)
      : x_(place.column_group * kGroup + own_quad() * kQuad),
        in_pattern_(own_row() * kDitherSide + x_ % kDitherSide) {
    const Destination& destination = job.destination;
    to_ = rows_below(destination.planes[0].corner + x_ * Pass::kChannels,
                     place.row_group * kGroup + own_row(), pitch_of(job));
    const bool is_plain = destination.sample.type == SampleType::kByte &&
                          (Pass::kChannels == 1 || destination.interleaved) &&
                          destination.alignment >= kQuad * Pass::kChannels &&
                          (place.column_group + 1) * kGroup <= destination.width;
    plain_row_groups_ = is_plain ? static_cast<unsigned>(destination.height) / kGroup : 0;
  }

  GS_INLINE Biases load_biases(const float* pattern, unsigned row_group) const {
    const float* upper =
        pattern + (row_group * kGroup * kDitherSide + in_pattern_) % (kDitherSide * kDitherSide);
    return {{DitherQuad(upper), DitherQuad(upper + kRowGap * kDitherSide)}};
  }

  // With `kHasGains`, each pixel is yet to be multiplied by its note.
  template <bool kHasGains, class Pass>
  GS_INLINE void write_next(Pass, const PassJob& job, unsigned row_group, const Biases& biases,
                            PixelQuads<2>& quads) {
    constexpr int kChannels = Pass::kChannels;
    PixelQuads<2> codes{};
#pragma unroll
    for (int index = 0; index < kChannels * kPixels; ++index) {
      const int i = index % kPixels;
      const auto added_to = [&, &recode = job.recodes[index / kPixels]](float base) {
        const auto& [r, g, b, fourth] = quads.at;
        return kChannels == 1 ? recode.luma(base, r[i], g[i], b[i])
                              : recode.colour.added_to(base, r[i], g[i], b[i]);
      };
      float bias = biases.rows[i / kQuad].at[i % kQuad];
      if constexpr (kChannels == 2) bias += job.recodes[0].bias;
      codes.at[index / kPixels][i] =
          kHasGains ? bias + quads.notes[i] * added_to(-0.0F) : added_to(bias);
    }

    if (row_group < plain_row_groups_) {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        store_aligned(to_, codes.pack<uint8_t, kChannels>({}, 0, row));
        to_ = rows_below(to_, kRowGap, pitch_of(job));
      }
    } else {
      codes.write<kChannels>(job.destination, x_, row_group * kGroup + own_row());
    }
  }

 private:
  static GS_INLINE int pitch_of(const PassJob& job) {
    return static_cast<int>(job.destination.planes[0].pitch);
  }

  unsigned x_;
  unsigned in_pattern_;        // this thread's place in the first group of rows
  unsigned plain_row_groups_;  // whose MMA tiles are whole, and of aligned bytes
  uint8_t* to_;
};

// `apply_colour(quads)` runs the colour operations, and leaves gains if `kHasGains`.
template <class Source, bool kHasGains, class Scheduler, class ApplyColour>
GS_INLINE void run_luma_or_chroma_task(const PixelsParams& params, const Scheduler& scheduler,
                                       ApplyColour apply_colour) {
  const TilePlace tile = scheduler.place();
  const Task& task = scheduler.task();
  const auto in_own_pass = [&](auto step) GS_INLINE_LAMBDA {
    return task.pass == 0 ? step(LumaPass(), params.jobs[0]) : step(ChromaPass(), params.jobs[1]);
  };

  struct Strip {
    Source source;
    CodeWriter writer;
    RowGroups row_groups;
  };
  Strip strip = in_own_pass([&](auto pass, const PassJob& job) GS_INLINE_LAMBDA {
    RowGroups row_groups(task, tile.y * job.row_groups, job.destination);
    const StripPlace place{static_cast<unsigned>(tile.x * job.strips + task.strip),
                           row_groups.first, scheduler.buffer_address()};
    if (place.column_group * kGroup >= job.destination.width) row_groups.end = 0;
    return Strip{{pass, job, place}, {pass, job, place}, row_groups};
  });
  scheduler.await_windows();

  const auto [first, end] = strip.row_groups;
  if (first >= end) return scheduler.release_windows();
#pragma unroll 1
  for (unsigned row_group = first; row_group < end; ++row_group) {
    const bool is_last = row_group + 1 == end;
    PixelQuads<2> quads;
    in_own_pass([&](auto pass, const PassJob& job) GS_INLINE_LAMBDA {
      strip.source.compute(pass, job, quads);
      if (!is_last) strip.source.move_to(pass, job, row_group + 1);
    });
    if (is_last) scheduler.release_windows();
    const auto biases = strip.writer.load_biases(params.biases, row_group);
    mix_chroma(params.jobs[0], quads);
    apply_colour(quads);
    in_own_pass([&](auto pass, const PassJob& job) GS_INLINE_LAMBDA {
      strip.writer.template write_next<kHasGains>(pass, job, row_group, biases, quads);
    });
  }
}

}  // namespace gs::cuda

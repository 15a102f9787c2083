#include "cpu/fused_stages.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"
#include "image/packed_frame.hpp"

namespace gs::cpu {
namespace {

// With these, the most subsampled chroma still starts on a grain, and a band's chroma fills the
// widest vectors.
constexpr int kRegionGrain = 4 * kColumnGrain;
constexpr int kBandGrain = 32;

// Of the source, for one band. More would leave the cache, and fewer would spend it on overlaps.
constexpr int kWindowColumns = 1024;
constexpr int kWindowRows = 64;

// Vectors are loaded in strips, which may reach this many floats past a window's end.
constexpr size_t kWindowMargin = 256;

// Planes and rows start on a cache line, and rows that follow each other in different cache sets.
size_t window_pitch(int floats) { return round_up(floats, 32) + 16; }

Span on_grid(Span luma, int step) {
  return {luma.first / step, ceil_div(luma.end(), step) - luma.first / step};
}

Span common(Span a, Span b) {
  const int first = std::max(a.first, b.first);
  return {first, std::max(std::min(a.end(), b.end()) - first, 0)};
}

Span samples_for(const Axis& axis, Span outputs) {
  Span samples = axis.sources_of(outputs.first, outputs.end());
  for (int output = outputs.first; !axis.lobes.empty() && output < outputs.end(); ++output)
    samples = join(samples, axis.lobes[output]);
  return samples;
}

bool writes(const Pass& pass, int plane) {
  return std::ranges::count(std::span(pass.target.planes).first(pass.target.plane_count()), plane) >
         0;
}

// Calls visit() with pieces of the span, of which all but the last have this length.
template <class Visit>
void for_each_piece(Span span, int length, Visit visit) {
  for (int first = span.first; first < span.end(); first += length)
    visit(Span{first, std::min(length, span.end() - first)});
}

}  // namespace

FusedStages::FusedStages(const ResampleStage& first, const ResampleStage& second, int threads)
    : first_(first), second_(second) {
  cut_into_regions(threads);
  for (Region& region : regions_) lay_out(region);
  pays_off_ = std::ssize(regions_) >= threads &&
              2 * window_floats_ * sizeof(float) * threads <= packed_bytes(first.recipe.output);
}

void FusedStages::cut_into_regions(int threads) {
  const Pass& luma = second_.passes()[0];
  const auto outputs_for = [](int samples, int outputs, int sources, int grain) {
    return round_up(static_cast<int>(ceil_div(int64_t{samples} * outputs, int64_t{sources})),
                    grain);
  };
  const Pass& whole = first_.passes()[0];
  band_height_ = outputs_for(kWindowRows, luma.height, whole.height, kBandGrain);

  // Neighbouring regions both make the samples under the kernel between them.
  double overlap = 0;
  for (const Pass& pass : second_.passes()) {
    for (const Read& read : reads_of(pass)) {
      for (const auto& [index, step] :
           {std::pair{read.x_axis, pass.step_x}, {read.y_axis, pass.step_y}}) {
        const Axis& axis = second_.axes()[index];
        overlap = std::max(overlap, axis.taps * step / std::max(axis.step, 1.0));
      }
    }
  }
  const int least_side = round_up(static_cast<int>(std::ceil(4 * overlap)) + 1, kRegionGrain);

  const int width = std::min(
      std::max(outputs_for(kWindowColumns, luma.width, whole.width, kRegionGrain), least_side),
      kTileWidth);
  constexpr int kRegionsPerThread = 4;
  const int in_a_column =
      threads > 1 ? ceil_div(kRegionsPerThread * threads, ceil_div(luma.width, width)) : 1;
  const int height = std::max(round_up(ceil_div(luma.height, in_a_column), kBandGrain), least_side);
  for_each_piece({0, luma.height}, height, [&](Span rows) {
    for_each_piece({0, luma.width}, width, [&](Span columns) {
      regions_.push_back({{columns, rows}, {}});
    });
  });
}

FusedStages::Area FusedStages::needed_by(const Area& area, size_t first_pass) const {
  Area needed;
  for (const Pass& pass : second_.passes()) {
    for (const Read& read : reads_of(pass)) {
      if (!writes(first_.passes()[first_pass], read.plane)) continue;
      const auto& axes = second_.axes();
      needed = {
          join(needed.columns, samples_for(axes[read.x_axis], on_grid(area.columns, pass.step_x))),
          join(needed.rows, samples_for(axes[read.y_axis], on_grid(area.rows, pass.step_y)))};
    }
  }
  return needed;
}

// For each band: slide(pass, held, wanted) for each window, compute(0, tile) for the rows that it
// then lacks, and at last compute(1, tile) for the band itself.
template <class Slide, class Compute>
void FusedStages::walk(const Region& region, Slide slide, Compute compute) const {
  std::array<Span, kMaxPasses> held{};
  for_each_piece(region.area.rows, band_height_, [&](Span band) {
    for (size_t pass = 0; pass < first_.passes().size(); ++pass) {
      const Span columns = region.windows[pass].columns;
      if (columns.count == 0) continue;
      const Span wanted = needed_by({{region.area.columns.first, 1}, band}, pass).rows;
      Span kept = common(held[pass], wanted);
      if (kept.count == 0) kept = {wanted.first, 0};
      slide(pass, std::exchange(held[pass], wanted), wanted);

      const int tiles = ceil_div(columns.count, kTileWidth);
      const int width = round_up(ceil_div(columns.count, tiles), kRegionGrain);
      for (const Span rows : {Span{wanted.first, kept.first - wanted.first},
                              Span{kept.end(), wanted.end() - kept.end()}}) {
        if (rows.count == 0) continue;
        for_each_piece(columns, width,
                       [&](Span part) { compute(0, first_.tile(pass, part, rows)); });
      }
    }
    for (size_t index = 0; index < second_.passes().size(); ++index) {
      const Pass& pass = second_.passes()[index];
      compute(1, second_.tile(index, on_grid(region.area.columns, pass.step_x),
                              on_grid(band, pass.step_y)));
    }
  });
}

void FusedStages::lay_out(Region& region) {
  for (size_t pass = 0; pass < first_.passes().size(); ++pass) {
    const Span columns = needed_by({region.area.columns, {0, 1}}, pass).columns;
    const int left = round_down(columns.first, kColumnGrain);
    const int right = std::min(round_up(columns.end(), kColumnGrain), first_.passes()[pass].width);
    region.windows[pass].columns = {left, right - left};
  }
  walk(
      region,
      [&](size_t pass, Span /*held*/, Span wanted) {
        region.windows[pass].most_rows = std::max(region.windows[pass].most_rows, wanted.count);
      },
      [&](int /*stage*/, const Tile& tile) {
        tile_floats_ = std::max(tile_floats_, cpu::scratch_floats(tile));
      });

  size_t floats = 0;
  for (size_t pass = 0; pass < first_.passes().size(); ++pass) {
    Window& window = region.windows[pass];
    const Target& target = first_.passes()[pass].target;
    window.offset = floats;
    window.pitch = window_pitch(window.columns.count * target.plane_channels());
    floats += window.pitch * window.most_rows * target.plane_count();
  }
  window_floats_ = std::max(window_floats_, floats + kWindowMargin);
}

void FusedStages::compute(size_t region, const Frame& source, const Frame& output,
                          const std::array<ColourOps, 2>& colours, float* scratch) const {
  // Its planes have their origin where the whole picture's would be.
  Frame between;
  const auto slide = [&](size_t pass, Span held, Span wanted) {
    const Window& window = regions_[region].windows[pass];
    const Target& target = first_.passes()[pass].target;
    const auto pitch = static_cast<ptrdiff_t>(window.pitch * sizeof(float));
    const Span kept = common(held, wanted);
    for (int plane = 0; plane < target.plane_count(); ++plane) {
      const PlaneView rows{
          reinterpret_cast<uint8_t*>(scratch + window.offset) + pitch * window.most_rows * plane,
          pitch};
      if (kept.count > 0) {
        std::memmove(rows.row(kept.first - wanted.first), rows.row(kept.first - held.first),
                     kept.count * pitch);
      }
      between.planes[target.planes[plane]] = {
          rows.row(-wanted.first) - window.columns.first * target.pixel_bytes(), pitch};
    }
  };
  walk(regions_[region], slide, [&](int stage, const Tile& tile) {
    compute_tile(tile, stage == 0 ? source : between, stage == 0 ? between : output, colours[stage],
                 scratch + window_floats_);
  });
}

}  // namespace gs::cpu

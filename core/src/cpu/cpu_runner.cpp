#include "cpu/cpu_runner.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <atomic>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/spares.hpp"
#include "cpu/fixed_pass.hpp"
#include "cpu/fixed_tile.hpp"
#include "cpu/pillow_runner.hpp"
#include "cpu/tile.hpp"
#include "image/packed_frame.hpp"

namespace gs::cpu {
namespace {

// Waking a thread for fewer pixels than this costs more than it saves.
constexpr int64_t kPixelsPerThread = 1 << 16;

// As wide as keeps a batch of its rows in the second-level cache, and with no narrow one left over.
int fixed_tile_width(const Pass& pass, const FixedPass& fixed) {
  constexpr int kMostSamples = 4096;
  const int tiles =
      ceil_div(std::max(pass.reads[0].shape.width, pass.width) * fixed.channels, kMostSamples);
  return round_up(ceil_div(pass.width, tiles), kFixedBlock);
}

std::vector<Tile> tiles_of(const ResampleStage& stage, const std::vector<FixedPass>& fixed_passes) {
  std::vector<Tile> tiles;
  for (size_t index = 0; index < stage.passes.size(); ++index) {
    const Pass& pass = stage.passes[index];
    const FixedPass* fixed = fixed_passes.empty() ? nullptr : &fixed_passes[index];
    const int width = fixed != nullptr ? fixed_tile_width(pass, *fixed) : kTileWidth;
    const int height = fixed != nullptr ? kFixedBlock : kTileHeight;
    for (int y = 0; y < pass.height; y += height) {
      for (int x = 0; x < pass.width; x += width) {
        tiles.push_back({&stage,
                         &pass,
                         fixed,
                         {x, std::min(width, pass.width - x)},
                         {y, std::min(height, pass.height - y)}});
      }
    }
  }
  return tiles;
}

int useful_threads(const Plan& plan, int64_t tiles, int64_t available) {
  const int64_t pixels = int64_t{plan.recipe.source.width} * plan.recipe.source.height +
                         int64_t{plan.recipe.output.width} * plan.recipe.output.height;
  return static_cast<int>(std::min({ceil_div(pixels, kPixelsPerThread), tiles, available}));
}

void paint(const Bar& bar, const PlaneFill& fill, const PlaneView& plane) {
  if (bar.columns.count == 0 || bar.rows.count == 0) return;
  const int offset = bar.columns.first * fill.pixel_bytes;
  uint8_t* top = plane.row(bar.rows.first) + offset;
  for (int x = 0; x < bar.columns.count; ++x)
    std::copy_n(fill.pixel, fill.pixel_bytes, top + x * fill.pixel_bytes);
  for (int y = bar.rows.first + 1; y < bar.rows.end(); ++y) {
    std::copy_n(top, bar.columns.count * fill.pixel_bytes, plane.row(y) + offset);
  }
}

void paint(const FillStage& stage, const Frame& output) {
  for (int plane = 0; plane < stage.plane_count; ++plane) {
    const PlaneFill& fill = stage.planes[plane];
    for (int index = 0; index < kBarsInAPlane; ++index)
      paint(bar_of(stage.placement, fill, index), fill, output.planes[plane]);
  }
}

void measure(const SampleGrid& grid, const Frame& source, const ColourOps& colour,
             FrameColour& frame) {
  if (measured_tone_map(colour) == nullptr) return;
  std::array<uint32_t, kLevelBins> histogram{};
  for (int row = 0; row < grid.rows; ++row) {
    std::array<float, kMeasuredColumns> levels;
    measure_row(grid, source, row, colour, levels.data());
    for (const float level : std::span(levels).first(grid.columns)) {
      const auto [bin, weight_above] = place_of(level);
      histogram[bin] += kSampleWeight - weight_above;
      histogram[bin + 1] += weight_above;
    }
  }
  const uint32_t samples = grid.columns * grid.rows;
  LevelSums sums(samples * kSampleWeight - histogram[0], samples);
  for (uint32_t bin = kLevelBins - 1, above = 0; bin > 0; --bin) sums.add(above += histogram[bin]);
  frame.shoulder = sums.shoulder(grid.given_peak);
}

// A resampling stage, cut up. Empty for a stage of another type.
struct TiledStage {
  std::vector<FixedPass> fixed_passes;
  std::vector<Tile> tiles;
};

class CpuRunner final : public Runner {
 public:
  CpuRunner(Plan plan, std::shared_ptr<ThreadPool> pool)
      : plan_(std::move(plan)), pool_(std::move(pool)), tiled_(plan_.stages.size()) {
    int64_t tile_count = 0;
    for (size_t index = 0; index < tiled_.size(); ++index) {
      const auto* stage = std::get_if<ResampleStage>(&plan_.stages[index].work);
      if (stage == nullptr) continue;
      auto& [fixed_passes, tiles] = tiled_[index];
      fixed_passes = plan_fixed_point(*stage);
      tiles = tiles_of(*stage, fixed_passes);
      tile_count += std::ssize(tiles);
      for (const Tile& tile : tiles) {
        const auto floats_of = tile.fixed != nullptr ? fixed_scratch_floats : scratch_floats;
        scratch_floats_ = std::max(scratch_floats_, floats_of(tile));
      }
    }
    threads_ = useful_threads(plan_, tile_count, pool_->threads());
    memory_.put_back(take_memory());
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_CPU; }

  std::string text() const override {
    return concat("cpu (", instruction_set(),
                  tiled_.back().fixed_passes.empty() ? ", fp32, " : ", fixed point, ", threads_,
                  threads_ > 1 ? " threads)" : " thread)");
  }

  void run(const Frame& source, const Frame& output, const RunValues& values,
           CUstream_st* /*stream*/) const override {
    check_reachable(source, output);
    auto memory = take_memory();
    Surfaces surfaces{source, {}, output};
    if (plan_.intermediate) {
      surfaces.intermediate =
          packed_frame(*plan_.intermediate, memory->get() + threads_ * scratch_floats_);
    }
    FrameColour frame{};
    if (values.dolby_vision != nullptr) frame.reshaping = values.dolby_vision->reshaping;
    const auto operations_of = [&](const ColourConversion& colour) {
      ColourOps ops = colour.operations(values);
      ops.frame = &frame;
      return ops;
    };
    for (size_t index = 0; index < tiled_.size(); ++index) {
      const auto& [from, to, work] = plan_.stages[index];
      if (const auto* stage = std::get_if<ResampleStage>(&work)) {
        compute(tiled_[index].tiles, surfaces[from], surfaces[to],
                stage->colour ? operations_of(*stage->colour) : ColourOps(), memory->get());
      } else if (const auto* measuring = std::get_if<MeasureStage>(&work)) {
        measure(measuring->grid, source, operations_of(measuring->colour), frame);
      } else {
        paint(std::get<FillStage>(work), surfaces[to]);
      }
    }
    memory_.put_back(std::move(memory));
  }

 private:
  // For one run: each thread's scratch, and then the intermediate picture.
  using Memory = hwy::AlignedFreeUniquePtr<float[]>;

  std::unique_ptr<Memory> take_memory() const {
    auto memory = memory_.take();
    if (*memory) return memory;
    const size_t picture_bytes = plan_.intermediate ? packed_bytes(*plan_.intermediate) : 0;
    *memory =
        hwy::AllocateAligned<float>(threads_ * scratch_floats_ + picture_bytes / sizeof(float));
    if (!*memory) throw std::bad_alloc();
    // Vector lanes past a tile's edge are computed too, and stray denormals there would be slow.
    std::fill_n(memory->get(), threads_ * scratch_floats_, 0.0F);
    return memory;
  }

  void compute(const std::vector<Tile>& tiles, const Frame& source, const Frame& output,
               const ColourOps& colour, float* scratch) const {
    std::atomic<size_t> next_thread = 0;
    std::atomic<size_t> next_tile = 0;
    pool_->share(threads_, [&] {
      float* own_scratch = scratch + next_thread++ * scratch_floats_;
      for (size_t tile = next_tile++; tile < tiles.size(); tile = next_tile++) {
        if (tiles[tile].fixed != nullptr) {
          compute_fixed_tile(tiles[tile], source, output, own_scratch);
        } else {
          compute_tile(tiles[tile], source, output, colour, own_scratch);
        }
      }
    });
  }

  Plan plan_;
  std::shared_ptr<ThreadPool> pool_;
  std::vector<TiledStage> tiled_;  // [stage]
  int threads_ = 1;
  size_t scratch_floats_ = 0;
  mutable Spares<Memory> memory_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(Plan plan, std::shared_ptr<ThreadPool> pool) {
  if (const auto* pillow = std::get_if<PillowStage>(&plan.stages.back().work))
    return make_pillow_runner(pillow->resize, std::move(pool));
  return std::make_unique<CpuRunner>(std::move(plan), std::move(pool));
}

void check_reachable(const Frame& source, const Frame& output) {
  if (source.on_device || output.on_device)
    throw invalid_argument("the CPU back end cannot reach a frame in GPU memory");
}

}  // namespace gs::cpu

#include "cpu/cpu_runner.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/spares.hpp"
#include "cpu/fixed_tile.hpp"
#include "cpu/fused_stages.hpp"
#include "cpu/pillow_runner.hpp"
#include "cpu/tiled_stage.hpp"
#include "image/packed_frame.hpp"

namespace gs::cpu {
namespace {

// Waking a thread for fewer pixels than this costs more than it saves.
constexpr int64_t kPixelsPerThread = 1 << 16;

int useful_threads(const Recipe& recipe, int64_t available) {
  const int64_t pixels = int64_t{recipe.source.width} * recipe.source.height +
                         int64_t{recipe.output.width} * recipe.output.height;
  return static_cast<int>(std::min(ceil_div(pixels, kPixelsPerThread), available));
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

class CpuRunner final : public Runner {
 public:
  CpuRunner(Plan plan, std::shared_ptr<ThreadPool> pool)
      : plan_(std::move(plan)),
        pool_(std::move(pool)),
        threads_(useful_threads(plan_.recipe, pool_->threads())) {
    if (plan_.intermediate) {
      fused_.emplace(std::get<ResampleStage>(plan_.stages.end()[-2].work), plan_.last_stage(),
                     threads_);
      if (!fused_->pays_off()) fused_.reset();
    }
    if (fused_) {
      scratch_floats_ = fused_->scratch_floats();
    } else {
      cut_into_tiles();
    }
    memory_.put_back(take_memory());
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_CPU; }

  std::string text() const override {
    const bool is_fixed_point = !fused_ && tiled_.back().stage.is_fixed_point();
    return concat("cpu (", instruction_set(), is_fixed_point ? ", fixed point, " : ", fp32, ",
                  fused_ ? "fused, " : "", threads_, threads_ > 1 ? " threads)" : " thread)");
  }

  void run(const Frame& source, const Frame& output, const RunValues& values,
           CUstream_st* /*stream*/) const override {
    check_reachable(source, output);
    FrameColour frame{};
    if (values.dolby_vision != nullptr) frame.reshaping = values.dolby_vision->reshaping;
    const auto operations_of = [&](const ColourConversion* colour) {
      ColourOps ops = colour != nullptr ? colour->operations(values) : ColourOps();
      ops.frame = &frame;
      return ops;
    };
    std::array<ColourOps, 2> colours;  // of the stage that reads the source, and of any other
    for (const auto& [from, to, work] : plan_.stages) {
      if (const auto* stage = std::get_if<ResampleStage>(&work)) {
        colours[from == Surface::kSource ? 0 : 1] =
            operations_of(stage->colour ? &*stage->colour : nullptr);
      } else if (const auto* measuring = std::get_if<MeasureStage>(&work)) {
        measure(measuring->grid, source, operations_of(&measuring->colour), frame);
      } else {
        paint(std::get<FillStage>(work), output);
      }
    }
    resample(source, output, colours);
  }

 private:
  // For one run: each thread's scratch, and then any whole picture between two stages.
  using Memory = hwy::AlignedFreeUniquePtr<float[]>;

  struct Tiled {
    TiledStage stage;
    std::vector<Tile> tiles;
  };

  void cut_into_tiles() {
    size_t tile_count = 0;
    for (const Stage& each : plan_.stages) {
      const auto* resampling = std::get_if<ResampleStage>(&each.work);
      if (resampling == nullptr) continue;
      auto& [stage, tiles] = tiled_.emplace_back(Tiled{TiledStage(*resampling), {}});
      tiles = stage.tiles();
      tile_count += tiles.size();
      const auto floats_of = stage.is_fixed_point() ? fixed_scratch_floats : scratch_floats;
      for (const Tile& tile : tiles) scratch_floats_ = std::max(scratch_floats_, floats_of(tile));
    }
    threads_ = static_cast<int>(std::min<size_t>(threads_, tile_count));
  }

  std::unique_ptr<Memory> take_memory() const {
    auto memory = memory_.take();
    if (*memory) return memory;
    const size_t picture_bytes = tiled_.size() > 1 ? packed_bytes(*plan_.intermediate) : 0;
    *memory =
        hwy::AllocateAligned<float>(threads_ * scratch_floats_ + picture_bytes / sizeof(float));
    if (!*memory) throw std::bad_alloc();
    // Vector lanes past a tile's edge are computed too, and stray denormals there would be slow.
    std::fill_n(memory->get(), threads_ * scratch_floats_, 0.0F);
    return memory;
  }

  // Calls work(task, scratch) for each task, on whichever thread is free.
  template <class Work>
  void share_out(size_t tasks, const Memory& memory, Work work) const {
    std::atomic<size_t> next_thread = 0;
    std::atomic<size_t> next_task = 0;
    pool_->share(threads_, [&] {
      float* scratch = memory.get() + next_thread++ * scratch_floats_;
      for (size_t task = next_task++; task < tasks; task = next_task++) work(task, scratch);
    });
  }

  void compute(const std::vector<Tile>& tiles, const Frame& source, const Frame& output,
               const ColourOps& colour, const Memory& memory) const {
    share_out(tiles.size(), memory, [&](size_t index, float* scratch) {
      if (tiles[index].fixed != nullptr) {
        compute_fixed_tile(tiles[index], source, output, scratch);
      } else {
        compute_tile(tiles[index], source, output, colour, scratch);
      }
    });
  }

  void resample(const Frame& source, const Frame& output,
                const std::array<ColourOps, 2>& colours) const {
    auto memory = take_memory();
    if (fused_) {
      share_out(fused_->region_count(), *memory, [&](size_t region, float* scratch) {
        fused_->compute(region, source, output, colours, scratch);
      });
    } else if (plan_.intermediate) {
      const Frame between =
          packed_frame(*plan_.intermediate, memory->get() + threads_ * scratch_floats_);
      compute(tiled_[0].tiles, source, between, colours[0], *memory);
      compute(tiled_[1].tiles, between, output, colours[1], *memory);
    } else {
      compute(tiled_[0].tiles, source, output, colours[0], *memory);
    }
    memory_.put_back(std::move(memory));
  }

  Plan plan_;
  std::shared_ptr<ThreadPool> pool_;
  int threads_;
  std::optional<FusedStages> fused_;
  std::vector<Tiled> tiled_;  // the resampling stages, unless they are fused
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

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/text.hpp"
#include "cuda/fatbins.hpp"
#include "cuda/path.hpp"
#include "cuda/quad_band.hpp"
#include "cuda/tables.hpp"

namespace gs::cuda {
namespace {

// What every GPU gives a block without being asked.
constexpr int kMostSharedBytes = 48 << 10;

struct Tiling {
  int quads = 0;
  int stacks = 0;  // of sums, for each quad
  int carry_stacks = 0;
  double time = INFINITY;

  int shared_bytes() const {
    return kSlabBytes + (stacks + carry_stacks) * quads * kQuadStackBytes;
  }
};

int tiles_across(const Pass& pass, int quads) { return ceil_div(pass.width, quads * kQuad); }
int tiles_down(const Pass& pass) { return ceil_div(pass.height, kGeneralTileHeight); }

// The time is that of a block's busiest warp, in instructions, times the waves of blocks.
Tiling try_tiling(const Pass& pass, const std::vector<QuadTables>& axes, int quads,
                  int blocks_at_once) {
  constexpr int kBlockCost = 200;
  constexpr int kSlabCost = 150;
  constexpr int kDownTapCost = 30;
  constexpr int kAlongTapCost = 20;
  constexpr int kWriteCost = 100;
  constexpr int kStacksAtOnce = kGeneralThreads * kQuad / kGeneralTileHeight;

  Tiling tiling{quads};
  double cost = kBlockCost + kWriteCost * ceil_div(2 * quads, kStacksAtOnce);
  for (const Read& read : reads_of(pass)) {
    const int channels = read.shape.channels;
    const Span widest =
        std::ranges::max(tile_samples_of(axes[read.x_axis], quads, channels), {}, &Span::count);
    const int slabs = ceil_div(widest.count, kSlabSamples);
    const int rounds = std::max(ceil_div(quads * channels, kStacksAtOnce), slabs);
    const int along_taps = std::min(axes[read.x_axis].most_sources, kSlabSamples / channels);
    cost += 1.0 * slabs * (kSlabCost + kDownTapCost * axes[read.y_axis].most_sources) +
            1.0 * rounds * kAlongTapCost * along_taps;
    tiling.stacks += channels;
    if (slabs > 1) tiling.carry_stacks = std::max(tiling.carry_stacks, channels);
  }
  tiling.time =
      cost * std::max(1.0 * tiles_across(pass, quads) * tiles_down(pass) / blocks_at_once, 1.0);
  return tiling;
}

Tiling choose_tiling(const Pass& pass, const std::vector<QuadTables>& axes, int blocks_at_once) {
  Tiling best;
  for (int quads = 2; quads <= (kMostSharedBytes - kSlabBytes) / kQuadStackBytes; ++quads) {
    const Tiling tiling = try_tiling(pass, axes, quads, blocks_at_once);
    if (tiling.shared_bytes() <= kMostSharedBytes && tiling.time < best.time) best = tiling;
  }
  return best;
}

// All but the tables.
GeneralJob describe_job(const Pass& pass, const Tiling& tiling) {
  GeneralJob job;
  job.tile_quads = tiling.quads;
  job.tiles_down = tiles_down(pass);
  job.destination.describe(pass);
  std::ranges::copy(pass.bias, job.bias);
  std::ranges::copy(pass.recodes, job.recodes);

  int sums = kSlabBytes;
  for (const Read& read : reads_of(pass)) {
    job.reads[job.read_count++] = {.read = read, .along = {}, .down = {}, .sums = sums};
    for (int channel = 0; channel < read.shape.channels; ++channel) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const float gain = read.mix[channel][lane];
        if (gain != 0) job.terms[lane][job.term_counts[lane]++] = {sums, gain};
      }
      sums += tiling.quads * kQuadStackBytes;
    }
  }
  job.carries = sums;
  return job;
}

class GeneralPath final : public Runner {
 public:
  GeneralPath(const Gpu& gpu, const Stage& stage)
      : launch_{.function = gpu.kernel(gs_general_kernels, "general"),
                .threads = kGeneralThreads,
                .starts_early = gpu.kernels_can_start_early()} {
    TableUpload upload;
    std::vector<QuadTables> axes;
    std::vector<QuadBand> bands(stage.axes.size());
    for (QuadBand& band : bands) {
      const Axis& axis = stage.axes[axes.size()];
      const QuadTables& tables = axes.emplace_back(pack_quads(axis));
      upload.add(tables.quads, band.quads);
      upload.add(tables.weights, band.weights);
      upload.add(axis.lobes, band.lobes);
      band.lobe_stride = axis.lobe_stride;
    }

    const int blocks_at_once =
        gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) * kGeneralBlocksAtOnce;
    for (const Pass& pass : stage.passes)
      add_pass(pass, choose_tiling(pass, axes, blocks_at_once), stage, axes, upload);
    params_.relights = stage.light.has_value();
    params_.light = stage.light.value_or(Light{});
    tables_ = upload.finish(gpu.context());

    for (GeneralJob& job : params_.jobs) {
      for (GeneralRead& read : std::span(job.reads).first(job.read_count)) {
        read.along = bands[read.read.x_axis];
        read.down = bands[read.read.y_axis];
      }
    }
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_GENERAL; }

  std::string text() const override {
    return concat("cuda general (fp32; tiles of ", params_.jobs[0].tile_quads * kQuad, "x",
                  kGeneralTileHeight, ")");
  }

  void run(const Frame& source, const Frame& output, CUstream stream) const override {
    GeneralParams params = params_;
    params.source = source;
    for (size_t pass = 0; pass < targets_.size(); ++pass)
      params.jobs[pass].destination.locate(targets_[pass], output);
    launch_(&params, stream);
  }

 private:
  void add_pass(const Pass& pass, const Tiling& tiling, const Stage& stage,
                const std::vector<QuadTables>& axes, TableUpload& upload) {
    GeneralJob& job = params_.jobs[targets_.size()] = describe_job(pass, tiling);
    targets_.push_back(pass.target);
    upload.add(stage.dither, job.destination.dither);
    for (GeneralRead& read : std::span(job.reads).first(job.read_count)) {
      upload.add(tile_samples_of(axes[read.read.x_axis], tiling.quads, read.read.shape.channels),
                 read.tile_samples);
    }
    launch_.blocks_across =
        std::max<unsigned>(launch_.blocks_across, tiles_across(pass, tiling.quads));
    launch_.blocks_down += job.tiles_down;
    launch_.shared_bytes = std::max<unsigned>(launch_.shared_bytes, tiling.shared_bytes());
  }

  Launch launch_;
  GeneralParams params_;
  std::vector<Target> targets_;
  DeviceMemory tables_;
};

}  // namespace

std::unique_ptr<Runner> make_general_path(const Gpu& gpu, const Stage& stage) {
  return std::make_unique<GeneralPath>(gpu, stage);
}

}  // namespace gs::cuda

#include "cuda/tensor/rows_launch.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/error.hpp"
#include "cuda/runtime/gpu.hpp"
#include "cuda/tensor/rows_tiling.hpp"

namespace gs::cuda {
namespace {

struct BandRequest {
  const RoundedStage& of;
  int axis;
  Direction direction;
  const BandOutline& outline;
  int groups;  // with those that pad it to whole tiles
  int terms = 2;
  int quads_at_once = 1;
  std::span<const Span> tile_columns = {};  // for cutting each tile into parts
  int parts = 1;
};

// Those of the steps that start within the samples. Steps that are loaded at once stay together.
Steps steps_within(const Steps& steps, Span samples, const BandRequest& band) {
  const auto steps_before = [&](int sample) {
    const int loads =
        ceil_div(std::max(sample - steps.first_sample, 0), band.quads_at_once * kGroup);
    return std::min(loads * band.quads_at_once, steps.count);
  };
  const int first = steps_before(samples.first);
  const int count = steps_before(samples.end()) - first;
  if (count == 0) return {};
  return {steps.first_sample + first * kGroup, count,
          steps.fragment + first * band.terms * kWarpSize};
}

// From [tile][group] to [tile][part][group].
std::vector<Steps> cut_into_parts(std::span<const Steps> whole, const BandRequest& band) {
  const size_t groups = whole.size() / band.tile_columns.size();
  std::vector<Steps> cut;
  for (const Span columns : band.tile_columns) {
    const auto edge = [&](int part) { return columns.first + columns.count * part / band.parts; };
    for (int part = 0; part < band.parts; ++part) {
      for (const Steps& steps : whole.first(groups))
        cut.push_back(steps_within(steps, {edge(part), edge(part + 1) - edge(part)}, band));
    }
    whole = whole.subspan(groups);
  }
  return cut;
}

std::vector<Steps> steps_of(const BandRequest& band, std::span<const int> first_fragments) {
  std::vector<Steps> steps(band.groups);
  for (size_t group = 0; group < band.outline.groups.size(); ++group) {
    const Span samples = band.outline.groups[group];
    steps[group] = {samples.first, round_up(ceil_div(samples.count, kGroup), band.quads_at_once),
                    static_cast<unsigned>(first_fragments[group])};
  }
  return band.parts > 1 ? cut_into_parts(steps, band) : steps;
}

Error too_many_planes() {
  return unsupported("the tensor cores cannot bring these planes together");
}

class RowsLaunch final : public StageLaunch {
 public:
  RowsLaunch(const RoundedStage* decoding, const RoundedStage& work, const RowsWork& rows,
             const GpuProperties& gpu) {
    const std::optional<RowsTiling> tiling = choose_rows_tiling(rows, gpu);
    if (!tiling) throw unsupported("the tensor cores have no room for a tile of this picture");
    launch_ = {rows.kernel,
               {.threads = static_cast<unsigned>(tiling->warps * kWarpSize),
                .cluster_blocks = static_cast<unsigned>(tiling->parts),
                .is_dependent = gpu.has_dependent_launch()}};
    for (size_t index = 0; index < rows.jobs.size(); ++index) {
      const PlannedJob& planned = rows.jobs[index];
      RowsJob& job = params_.jobs[index];
      job.slabs = tiling->slabs[index];
      add_job(decoding, work, planned, JobTiles(planned, tiling->shape), job);
    }
    const auto dither = tables_.add(work.stage.dither);
    for (RowsPass& pass : params_.passes) tables_.link(dither, pass.destination.dither);
    add_colour_ops(work.stage.colour, tables_, params_.colour);
    const std::string blocks = tiling->parts > 1 ? concat(launch_.shape.grid_x / tiling->parts,
                                                          " clusters of ", tiling->parts)
                                                 : concat(launch_.shape.grid_x);
    text_ = concat("cuda tensor (split fp16; ", kKernels[rows.kernel].name, "; ", blocks,
                   " thread blocks of ", tiling->warps, " warps with ", launch_.shape.shared_bytes,
                   " bytes)");
  }

  gpuscale_path path() const override { return GPUSCALE_PATH_TENSOR; }
  std::string text() const override { return text_; }
  std::vector<Launch> launches() const override { return {launch_}; }

  void enqueue(const Gpu& gpu, const StageArguments& arguments, CUstream stream) const override {
    RowsParams params = params_;
    params.starts_at_once = arguments.starts_at_once;
    for (FeedRead& read : std::span(params.reads).first(read_count_)) {
      read.plane.view = arguments.source.planes[read.plane.index];
      read.plane.alignment = alignment_of(read.plane.view);
    }
    for (RowsPass& pass : std::span(params.passes).first(pass_count_))
      pass.destination.locate(pass.target, arguments.output);
    replace_colour_ops(params.colour, arguments.colour);
    gpu.launch(launch_, &params, stream);
  }

 private:
  void add_job(const RoundedStage* decoding, const RoundedStage& work, const PlannedJob& planned,
               const JobTiles& tiles, RowsJob& job) {
    LaunchShape& shape = launch_.shape;
    const auto parts = static_cast<int>(shape.cluster_blocks);
    job.first_block = shape.grid_x;
    job.blocks_across = Divisor(tiles.across() * parts);
    shape.grid_x += job.blocks_across.value * tiles.down();
    job.passes = {pass_count_, static_cast<int>(planned.passes.size())};
    for (const Pass* pass : planned.passes) add_pass(*pass, tiles.share_of(*pass));

    job.feeds = {feed_count_, static_cast<int>(planned.feeds.size())};
    int shared_bytes = 0;
    for (const PlannedFeed& own : planned.feeds) {
      Feed& feed = add_feed(decoding, own, tiles, job.slabs);
      const std::vector<Span> columns = tiles.columns_of(own);
      for (const FeedUse& use : own.uses) {
        const TileShape groups = tiles.share_of(*use.pass);
        FeedShare& share = feed.shares[feed.share_count++];
        share.groups = groups.across;
        share.row_groups = groups.down;
        share.lines = Divisor(groups.across * feed.channels);
        const int step_bytes = groups.across * feed.channels * kMmaTileBytes;
        share.between = shared_bytes;
        share.sums = share.between + feed.slab_steps * step_bytes;
        shared_bytes = share.sums + groups.down * step_bytes;
        add_band({work, use.read->x_axis, Direction::kAlong, use.x, tiles.across() * groups.across,
                  feed.along_terms, own.quads_at_once, columns, parts},
                 share.x);
        add_band({work, use.read->y_axis, Direction::kDown, use.y, tiles.down() * groups.down},
                 share.y);
        add_terms(feed, use, share,
                  params_.passes[job.passes.first + (use.pass - planned.passes[0])]);
      }
    }
    shape.shared_bytes = std::max<unsigned>(shape.shared_bytes, shared_bytes);
  }

  void add_pass(const Pass& pass, TileShape groups) {
    RowsPass& own = params_.passes[pass_count_++];
    own.groups = Divisor(groups.across);
    own.row_groups = groups.down;
    own.target = pass.target;
    std::ranges::copy(pass.bias, own.bias);
    std::ranges::copy(pass.recodes, own.recodes);
    own.destination.describe(pass);
  }

  Feed& add_feed(const RoundedStage* decoding, const PlannedFeed& planned, const JobTiles& tiles,
                 int slabs) {
    if (feed_count_ == kMaxFeeds) throw too_many_planes();
    Feed& feed = params_.feeds[feed_count_++] = planned.params;
    feed.reads = add_reads(decoding, planned.reads);
    const std::vector<Span> steps = tiles.steps_of(planned);
    tables_.add(steps, feed.steps);
    feed.slab_steps = ceil_div(longest(steps), slabs);
    feed.tasks_in_a_step = Divisor(tiles.tasks_in_a_step(planned));
    return feed;
  }

  Span add_reads(const RoundedStage* decoding, const std::vector<PlannedRead>& reads) {
    const Span added{read_count_, static_cast<int>(reads.size())};
    if (added.end() > kMaxFeeds) throw too_many_planes();
    for (const auto& [read, x, y, along_terms] : reads) {
      const PlaneShape& shape = read->shape;
      FeedRead& own = params_.reads[read_count_++];
      own.plane = {read->plane,       {},          0, Packing::of(shape), shape.channels,
                   shape.row_bytes(), shape.height};
      own.copies = x.groups.empty();
      if (own.copies) continue;
      add_band({*decoding, read->x_axis, Direction::kAlong, x, static_cast<int>(x.groups.size()),
                along_terms},
               own.x);
      add_band({*decoding, read->y_axis, Direction::kDown, y, static_cast<int>(y.groups.size())},
               own.y);
    }
    return added;
  }

  static void add_terms(const Feed& feed, const FeedUse& use, const FeedShare& share,
                        RowsPass& pass) {
    const auto sums_of = [&](int channel) { return share.sums + channel * kMmaTileBytes; };
    for (int channel = 0; channel < feed.channels; ++channel) {
      const int divisor = feed.alpha >= 0 && feed.alpha != channel ? sums_of(feed.alpha) : -1;
      for (int out_channel = 0; out_channel < kMaxChannels; ++out_channel) {
        const float gain = use.gains[channel][out_channel];
        if (gain == 0) continue;
        pass.terms[out_channel][pass.term_counts[out_channel]++] = {
            sums_of(channel), feed.channels * kMmaTileBytes, divisor, gain};
      }
    }
    std::ranges::transform(pass.bias, use.bias, pass.bias, std::plus());
  }

  // Planes with the same weights share them, and so keep them in the cache.
  void add_band(const BandRequest& request, StepBand& band) {
    const RoundedStage& of = request.of;
    const auto [known, is_new] = weights_.try_emplace(
        {&of, request.axis, request.direction, request.terms, request.quads_at_once});
    auto& [first_fragments, fragments] = known->second;
    if (is_new) {
      BandWeights weights =
          pack_band(of.stage.axes[request.axis], of.rounded[request.axis].weights,
                    request.direction, request.outline, request.terms, request.quads_at_once);
      first_fragments = std::move(weights.first_fragments);
      fragments = tables_.add(std::span<const Fragment>(weights.fragments));
    }
    tables_.add(steps_of(request, first_fragments), band.groups);
    tables_.link(fragments, band.fragments);
  }

  Launch launch_;
  RowsParams params_;
  int pass_count_ = 0;
  int feed_count_ = 0;
  int read_count_ = 0;
  std::map<std::tuple<const RoundedStage*, int, Direction, int, int>,
           std::pair<std::vector<int>, Tables::Table<Fragment>>>
      weights_;
  std::string text_;
};

void refuse_antiring(const ResampleStage& stage) {
  if (stage.recipe.antiring > 0)
    throw unsupported("the tensor cores limit ringing only in codes, and not at a large ratio");
}

}  // namespace

std::unique_ptr<StageLaunch> plan_rows_launch(const RoundedStage& work, const GpuProperties& gpu) {
  refuse_antiring(work.stage);
  return std::make_unique<RowsLaunch>(nullptr, work, feed_as_stored(work), gpu);
}

std::unique_ptr<StageLaunch> plan_rows_launch(const ResampleStage& decoding,
                                              const ResampleStage& stage,
                                              const GpuProperties& gpu) {
  // Rounding the weights takes most of the time, so these refusals come first.
  refuse_antiring(stage);
  if (!has_exact_samples(decoding)) throw beyond_the_bound(decoding);
  const RoundedStage first{decoding, round_axes(decoding, gpu)};
  const RoundedStage second{stage, round_axes(stage, gpu)};
  return std::make_unique<RowsLaunch>(&first, second, feed_decoded(first, second), gpu);
}

}  // namespace gs::cuda

#include "cuda/tensor_layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace gs::cuda {
namespace {

// Largest first. A larger block reads fewer source samples twice, and loads its weights less often.
constexpr BlockShape kBlockShapes[] = {{4, 8}, {4, 4}, {4, 2}, {4, 1}, {2, 1}, {1, 1}};

// A multiprocessor needs several blocks at once, for one to load while another computes.
constexpr int kBlocksPerMultiprocessor = 6;

// Eight rows are read at once, four quads from each. With an odd multiple of those four quads'
// width between the rows, they all lie in different banks.
int conflict_free_pitch(int row_bytes, const PlaneShape& shape) {
  const int access = shape.channels == 3 ? shape.sample.bytes() : std::min(shape.pixel_bytes(), 4);
  const int unit = kGroup * access;
  return (ceil_div(row_bytes, unit) | 1) * unit;
}

int groups_across(const TensorJob& job, BlockShape block) {
  return job.groups_per_warp * block.warps;
}

// Whether output i is the sample i places after the first.
bool counts_up(const Axis& axis) {
  return axis.taps == 1 && std::ranges::adjacent_find(axis.first, [](int a, int b) {
                             return b != a + 1;
                           }) == axis.first.end();
}

void share_out_chunks(const BandBlocks& columns, int threads, Window& window) {
  const int widest = std::ranges::max(columns.windows, {}, &Span::count).count;
  window.chunks_across =
      std::min(ceil_div(widest * window.shape.pixel_bytes(), kChunkBytes), threads);
  window.rows_at_once = threads / window.chunks_across;
  window.across_inverse = ceil_div(1 << 16, window.chunks_across);
}

}  // namespace

TensorLayout::TensorLayout(const Gpu& gpu, const Stage& stage, std::vector<TensorJob> jobs,
                           KernelHabits habits)
    : gpu_(gpu), stage_(stage), jobs_(std::move(jobs)) {
  for (const TensorJob& job : jobs_) {
    auto& outlines = outlines_.emplace_back();
    for (const Read& read : job.reads) {
      outlines.push_back({outline_band(stage.axes[read.x_axis], Direction::kAlong),
                          outline_band(stage.axes[read.y_axis], Direction::kDown)});
    }
  }
  if (const int steps = most_steps_along(); habits.equal_steps && steps <= kMaxResidentSteps) {
    for (auto& outlines : outlines_) {
      for (ReadOutline& outline : outlines) outline.x.steps = steps;
    }
  }
  block_ = choose_block(habits.resident_blocks);
}

int TensorLayout::most_steps_along() const {
  int steps = 0;
  for (const auto& outlines : outlines_) {
    for (const ReadOutline& outline : outlines) steps = std::max(steps, outline.x.steps);
  }
  return steps;
}

TensorLayout::ReadBlocks TensorLayout::cut(size_t job, size_t read, BlockShape block) const {
  const PlaneShape& shape = jobs_[job].reads[read].shape;
  const int alignment = std::max(kChunkBytes / std::gcd(kChunkBytes, shape.pixel_bytes()), kQuad);
  ReadBlocks blocks{cut_band(outlines_[job][read].x, groups_across(jobs_[job], block), alignment),
                    cut_band(outlines_[job][read].y, block.row_groups, 1)};
  blocks.shared_pitch = conflict_free_pitch(blocks.x.reach * shape.pixel_bytes(), shape);
  return blocks;
}

TensorLayout::Size TensorLayout::measure(size_t job, BlockShape block) const {
  Size size{ceil_div(jobs_[job].pass->width, groups_across(jobs_[job], block) * kGroup),
            ceil_div(jobs_[job].pass->height, block.row_groups * kGroup)};
  size.blocks = size.blocks_across * size.blocks_down;
  for (size_t read = 0; read < jobs_[job].reads.size(); ++read)
    size.shared_bytes += cut(job, read, block).shared_bytes();
  return size;
}

TensorLayout::Size TensorLayout::measure(BlockShape block) const {
  Size all;
  for (size_t job = 0; job < jobs_.size(); ++job) {
    const Size size = measure(job, block);
    all = {std::max(all.blocks_across, size.blocks_across), all.blocks_down + size.blocks_down,
           all.blocks + size.blocks, std::max(all.shared_bytes, size.shared_bytes)};
  }
  return all;
}

BlockShape TensorLayout::choose_block(int resident_blocks) const {
  const int most_shared = gpu_.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  const int enough_blocks =
      kBlocksPerMultiprocessor * gpu_.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  for (const BlockShape block : kBlockShapes) {
    const Size size = measure(block);
    const bool is_tall = block.row_groups > 1;
    const int neighbours = is_tall ? resident_blocks : block.warps > 1 ? 4 : 1;
    if (size.shared_bytes <= most_shared / neighbours && (!is_tall || size.blocks >= enough_blocks))
      return block;
  }
  throw unsupported("the kernel is too wide at this ratio for the tensor cores");
}

void TensorLayout::fill_in(const std::vector<HalfAxis>& rounded, Precision precision,
                           TableUpload& upload) const {
  const auto add_band = [&](int axis, Direction direction, const BandOutline& outline,
                            const BandBlocks& blocks, int groups_per_block, Band& band) {
    band.steps = outline.steps;
    band.parts = precision == Precision::kSplit ||
                         (precision == Precision::kSplitDown && direction == Direction::kDown)
                     ? 2
                     : 1;
    const BandWeights weights =
        pack_band(stage_.axes[axis], rounded[axis].weights, direction, outline, band.parts);
    upload.add(blocks.windows, band.windows);
    upload.add(index_band(outline, weights, blocks, groups_per_block), band.groups);
    upload.add(weights.fragments, band.fragments);
  };

  int block_row = 0;
  for (size_t index = 0; index < jobs_.size(); ++index) {
    const TensorJob& job = jobs_[index];
    int shared_offset = 0;
    for (size_t at = 0; at < job.reads.size(); ++at) {
      const Read& read = job.reads[at];
      const Axis& x_axis = stage_.axes[read.x_axis];
      const ReadBlocks blocks = cut(index, at, block_);
      Window& window = job.windows[at];
      window.shape = read.shape;
      window.copies =
          counts_up(x_axis) && x_axis.first[0] % kQuad == 0 && counts_up(stage_.axes[read.y_axis]);
      window.shared_offset = shared_offset;
      window.shared_pitch = blocks.shared_pitch;
      shared_offset += static_cast<int>(blocks.shared_bytes());
      share_out_chunks(blocks.x, block_.warps * kWarpSize, window);
      add_band(read.x_axis, Direction::kAlong, outlines_[index][at].x, blocks.x,
               groups_across(job, block_), window.x);
      add_band(read.y_axis, Direction::kDown, outlines_[index][at].y, blocks.y, block_.row_groups,
               window.y);
    }
    const Size size = measure(index, block_);
    if (job.place != nullptr) *job.place = {block_row, size.blocks_across};
    block_row += size.blocks_down;
  }
}

Launch TensorLayout::launch_of(CUfunction function) const {
  check(driver().cuFuncSetAttribute(
            function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            gpu_.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
        "allow a kernel its shared memory");
  const Size size = measure(block_);
  return {function,
          static_cast<unsigned>(size.blocks_across),
          static_cast<unsigned>(size.blocks_down),
          static_cast<unsigned>(block_.warps * kWarpSize),
          static_cast<unsigned>(size.shared_bytes),
          gpu_.kernels_can_start_early()};
}

}  // namespace gs::cuda

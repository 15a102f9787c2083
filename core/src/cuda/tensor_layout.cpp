#include "cuda/tensor_layout.hpp"

#include <numeric>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace gs::cuda {
namespace {

// Largest first. A larger block reads fewer source samples twice, and loads its weights less often.
constexpr BlockShape kBlockShapes[] = {{2, 8}, {2, 4}, {2, 2}, {2, 1}, {1, 1}, {0, 1}};
constexpr BlockShape kSmallestFullBlock{2, 1};

// A multiprocessor needs several blocks at once, for one to load while another computes.
constexpr int kRoomySharedBytes = 26 << 10;
constexpr int kBlocksPerMultiprocessor = 6;

// Eight rows are read at once, four quads from each. With an odd multiple of those four quads'
// width between the rows, they all lie in different banks.
int conflict_free_pitch(int row_bytes, const PlaneShape& shape) {
  const int access = shape.channels == 3 ? shape.sample.bytes() : std::min(shape.pixel_bytes(), 4);
  const int unit = kGroup * access;
  return (ceil_div(row_bytes, unit) | 1) * unit;
}

int groups_across(const TensorJob& job, BlockShape block) {
  return job.groups_per_warp << block.warps_across_log2;
}

void add_band(const Axis& axis, Direction direction, const BandOutline& outline,
              const BandBlocks& blocks, int groups_per_block, TableUpload& upload, Band& band) {
  band.steps = outline.steps;
  const BandWeights weights = pack_band(axis, direction, outline, band.parts);
  upload.add(blocks.windows, band.windows);
  upload.add(index_band(outline, weights, blocks, groups_per_block), band.groups);
  upload.add(weights.fragments, band.fragments);
}

}  // namespace

TensorLayout::TensorLayout(const Plan& plan, std::vector<TensorJob> jobs, bool equal_steps,
                           GpuSize gpu)
    : plan_(plan), jobs_(std::move(jobs)) {
  for (const TensorJob& job : jobs_) {
    auto& outlines = outlines_.emplace_back();
    for (const Read& read : job.reads) {
      outlines.push_back({outline_band(plan.axes[read.x_axis], Direction::kAlong),
                          outline_band(plan.axes[read.y_axis], Direction::kDown)});
    }
  }
  if (const int steps = most_steps_along(); equal_steps && steps <= kMaxResidentSteps) {
    for (auto& outlines : outlines_) {
      for (ReadOutline& outline : outlines) outline.x.steps = steps;
    }
  }
  block_ = choose_block(gpu);
  size_ = measure(block_);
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

TensorLayout::Size TensorLayout::measure(BlockShape block) const {
  Size size;
  for (size_t job = 0; job < jobs_.size(); ++job) {
    int64_t shared_bytes = 0;
    ReadBlocks blocks;
    for (size_t read = 0; read < jobs_[job].reads.size(); ++read) {
      blocks = cut(job, read, block);
      shared_bytes += blocks.shared_bytes();
    }
    const auto across = static_cast<int>(blocks.x.windows.size());
    const auto down = static_cast<int>(blocks.y.windows.size());
    size.blocks_across = std::max(size.blocks_across, across);
    size.blocks_down += down;
    size.blocks += across * down;
    size.shared_bytes = std::max(size.shared_bytes, shared_bytes);
  }
  return size;
}

BlockShape TensorLayout::choose_block(GpuSize gpu) const {
  for (const BlockShape block : kBlockShapes) {
    const Size size = measure(block);
    if (block.row_groups > kSmallestFullBlock.row_groups) {
      if (size.shared_bytes <= kRoomySharedBytes &&
          size.blocks >= kBlocksPerMultiprocessor * gpu.multiprocessors) {
        return block;
      }
    } else if (size.shared_bytes <= gpu.shared_bytes / (block.warps_across_log2 > 0 ? 4 : 1)) {
      return block;
    }
  }
  throw unsupported("the kernel is too wide at this ratio for the tensor cores");
}

DeviceMemory TensorLayout::upload(Precision precision, CUcontext context) const {
  TableUpload upload;
  int block_row = 0;
  for (size_t index = 0; index < jobs_.size(); ++index) {
    const TensorJob& job = jobs_[index];
    int shared_offset = 0;
    ReadBlocks blocks;
    for (size_t read = 0; read < job.reads.size(); ++read) {
      blocks = cut(index, read, block_);
      Window& window = job.windows[read];
      window.shared_offset = shared_offset;
      window.shared_pitch = blocks.shared_pitch;
      shared_offset += static_cast<int>(blocks.shared_bytes());
      window.x.parts = precision == Precision::kSplit ? 2 : 1;
      window.y.parts = precision == Precision::kHalf ? 1 : 2;
      add_band(plan_.axes[job.reads[read].x_axis], Direction::kAlong, outlines_[index][read].x,
               blocks.x, groups_across(job, block_), upload, window.x);
      add_band(plan_.axes[job.reads[read].y_axis], Direction::kDown, outlines_[index][read].y,
               blocks.y, block_.row_groups, upload, window.y);
    }
    *job.place = {block_row, static_cast<int>(blocks.x.windows.size())};
    block_row += static_cast<int>(blocks.y.windows.size());
  }
  return upload.finish(context);
}

}  // namespace gs::cuda

#include "cuda/block_layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"

namespace gs::cuda {
namespace {

// Eight rows are read at once, four quads from each. With an odd multiple of those four quads'
// width between the rows, they all lie in different banks.
int conflict_free_pitch(int row_bytes, const PlaneShape& shape) {
  const int access = shape.channels == 3 ? shape.sample.bytes() : std::min(shape.pixel_bytes(), 4);
  const int unit = kGroup * access;
  return (ceil_div(row_bytes, unit) | 1) * unit;
}

// Whether output i is the sample i places after the first.
bool counts_up(const Axis& axis) {
  return axis.taps == 1 && std::ranges::adjacent_find(axis.first, [](int a, int b) {
                             return b != a + 1;
                           }) == axis.first.end();
}

int longest(const std::vector<Span>& spans) {
  return std::ranges::max(spans, {}, &Span::count).count;
}

void fill_in_band(const TableSource& tables, int axis, Direction direction,
                  const BandOutline& outline, int groups_per_block,
                  const std::vector<Span>& windows, Band& band) {
  const Precision splits_from =
      direction == Direction::kDown ? Precision::kSplitDown : Precision::kSplitWeights;
  band.steps = outline.steps;
  band.parts = tables.precision >= splits_from ? 2 : 1;
  const BandWeights weights = pack_band(tables.stage.axes[axis], tables.rounded[axis].weights,
                                        direction, outline, band.parts);
  tables.upload.add(index_band(outline, weights, groups_per_block, windows), band.groups);
  tables.upload.add(weights.fragments, band.fragments);
}

}  // namespace

BlockRead::BlockRead(const Stage& stage, const Pass& of_pass, int index, BandedRead& in_params)
    : pass(&of_pass),
      read(&of_pass.reads[index]),
      x(outline_band(stage.axes[read->x_axis], Direction::kAlong)),
      y(outline_band(stage.axes[read->y_axis], Direction::kDown)),
      banded(&in_params) {
  const Axis& x_axis = stage.axes[read->x_axis];
  banded->copies =
      counts_up(x_axis) && x_axis.first[0] % kQuad == 0 && counts_up(stage.axes[read->y_axis]);
}

BlockLayout::BlockLayout(const Pass& first, std::span<const BlockRead> reads, BlockShape shape)
    : first_(&first),
      reads_(reads),
      shape_(shape),
      blocks_across_(ceil_div(first.width, shape.across * kGroup)),
      blocks_down_(ceil_div(first.height, shape.down * kGroup)) {
  for (const BlockRead& each : reads) {
    const size_t index = index_of(*each.read);
    if (index == planes_.size())
      planes_.push_back(
          {each.read, std::vector<Span>(blocks_across_), std::vector<Span>(blocks_down_)});
    const int alignment =
        std::max(kChunkBytes / std::gcd(kChunkBytes, each.read->shape.pixel_bytes()), kQuad);
    widen_windows(each.x, share_of(*each.pass).across, alignment, planes_[index].columns);
    widen_windows(each.y, share_of(*each.pass).down, 1, planes_[index].rows);
  }
  for (Plane& plane : planes_) {
    plane.offset = round_up<int64_t>(shared_bytes_, kWindowAlignment);
    plane.pitch = conflict_free_pitch(longest(plane.columns) * plane.read->shape.pixel_bytes(),
                                      plane.read->shape);
    shared_bytes_ = plane.offset + int64_t{plane.pitch} * longest(plane.rows);
  }
  // A step may run on into whatever follows its window, but not off the end.
  for (const BlockRead& each : reads) {
    const Plane& plane = planes_[index_of(*each.read)];
    const int64_t last_row = reach_into(each.y, share_of(*each.pass).down, plane.rows) - 1;
    const int pixels = reach_into(each.x, share_of(*each.pass).across, plane.columns);
    shared_bytes_ = std::max(shared_bytes_, plane.offset + last_row * plane.pitch +
                                                pixels * each.read->shape.pixel_bytes());
  }
}

BlockShape BlockLayout::share_of(const Pass& pass) const {
  return {shape_.across * first_->step_x / pass.step_x, shape_.down * first_->step_y / pass.step_y};
}

bool BlockLayout::have_like_windows(const Read& a, const Read& b) const {
  const Plane& of_a = planes_[index_of(a)];
  const Plane& of_b = planes_[index_of(b)];
  return of_a.columns == of_b.columns && of_a.rows == of_b.rows;
}

size_t BlockLayout::index_of(const Read& read) const {
  return std::ranges::find(planes_, read.plane,
                           [](const Plane& plane) { return plane.read->plane; }) -
         planes_.begin();
}

std::vector<WindowSource> BlockLayout::fill_in(const TableSource& tables, int threads,
                                               Window* windows) const {
  std::vector<WindowSource> sources;
  for (const Plane& plane : planes_) {
    const PlaneShape& shape = plane.read->shape;
    Window& window = windows[sources.size()];
    sources.push_back({plane.read->plane, shape.height});
    window.box_rows = longest(plane.rows);
    window.row_bytes = shape.row_bytes();
    window.shared = {shape.sample, shape.pixel_bytes(), static_cast<int>(plane.offset),
                     plane.pitch};
    std::vector<Span> bytes = plane.columns;
    for (Span& span : bytes)
      span = {span.first * shape.pixel_bytes(), span.count * shape.pixel_bytes()};
    tables.upload.add(bytes, window.columns);
    tables.upload.add(plane.rows, window.rows);
    window.chunks_across = std::min(ceil_div(longest(bytes), kChunkBytes), threads);
    window.rows_at_once = threads / window.chunks_across;
    window.across_inverse = ceil_div(1 << 16, window.chunks_across);
  }
  for (const auto& [pass, read, x, y, banded] : reads_) {
    const size_t index = index_of(*read);
    banded->shared = windows[index].shared;
    fill_in_band(tables, read->x_axis, Direction::kAlong, x, share_of(*pass).across,
                 planes_[index].columns, banded->x);
    fill_in_band(tables, read->y_axis, Direction::kDown, y, share_of(*pass).down,
                 planes_[index].rows, banded->y);
  }
  return sources;
}

}  // namespace gs::cuda

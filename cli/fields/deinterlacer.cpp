#include "fields/deinterlacer.hpp"

#include <utility>

#include "base/layouts.hpp"

namespace gpuscale::cli {

void Deinterlacer::add(Frame frame, bool is_wanted) {
  if (is_current_due_) {
    deinterlace(are_alike(*frame, *current_) ? frame.get() : nullptr);
  } else {
    graph_has_current_ = false;
  }
  previous_ = std::exchange(current_, copy_of(*frame));
  is_current_due_ = is_wanted && policy_.deinterlaces(*frame);
  if (is_wanted && !is_current_due_) sink_(std::move(frame));
}

void Deinterlacer::finish() {
  if (std::exchange(is_current_due_, false)) deinterlace(nullptr);
}

void Deinterlacer::deinterlace(const AVFrame* next) {
  const bool has_previous = previous_ && are_alike(*previous_, *current_);
  // Only a new filter makes do without a previous frame. One that repeats would look still.
  if (!has_previous || (graph_ && !are_alike(*graphs_first_, *current_))) graph_.reset();
  if (!graph_ || !graph_has_current_) {
    if (has_previous) push(*previous_);
    push(*current_);
    while (graph_->pull()) {
    }
  }
  push(next != nullptr ? *next : has_previous ? *previous_ : *current_);
  graph_has_current_ = next != nullptr;
  for (int field = 0; Frame result = graph_->pull(); ++field)
    give(std::move(result), *current_, field);
}

void Deinterlacer::push(const AVFrame& frame) {
  // FFmpeg's CUDA filters take only frames from its own pools.
  Frame input = FramePool::is_own_on_gpu(frame) ? resources_.download(frame) : copy_of(frame);
  input->pts = pushed_++;
  if (!graph_) {
    const std::string filter = input->format == AV_PIX_FMT_CUDA ? "bwdif_cuda" : "bwdif";
    const char* mode = policy_.gives_each_field() ? "=mode=send_field" : "=mode=send_frame";
    graph_ = std::make_unique<FilterGraph>(*input, filter + mode, AVRational{0, 1}, 0);
    graphs_first_ = copy_of(frame);
  }
  graph_->push(std::move(input));
}

// The filter would time a second field by the next frame, which may come after a gap.
void Deinterlacer::give(Frame result, const AVFrame& source, int field) const {
  const int parts = policy_.gives_each_field() ? 2 : 1;
  result->time_base = av_div_q(source.time_base, {parts, 1});
  result->pts = source.pts * parts + field * source.duration;
  result->duration = source.duration;
  sink_(std::move(result));
}

}  // namespace gpuscale::cli

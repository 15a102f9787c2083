#include "fields/detelecine.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

std::string chain_for(const AVFrame& frame, AVRational frame_rate) {
  // It compares only 8 bits, but can weave a deeper copy.
  const bool is_deep = av_pix_fmt_desc_get(layout_of(frame))->comp[0].depth > 8;
  const std::string match =
      is_deep ? "split[a][b];[a]format=yuv420p[c];[c][b]fieldmatch=combmatch=full:ppsrc=1"
              : "fieldmatch=combmatch=full";
  // At any other rate, such as PAL's, fields may be out of step but none is repeated.
  return std::lround(av_q2d(frame_rate)) == 30 ? match + ",decimate" : match;
}

bool repeats_a_field(const AVFrame* frame) { return frame != nullptr && frame->repeat_pict != 0; }

}  // namespace

Detelecine::Detelecine(AVRational frame_rate, ThreadResources& resources, FrameSink sink)
    : frame_rate_(frame_rate), resources_(resources), sink_(std::move(sink)) {}

void Detelecine::add(Frame frame) {
  const Frame previous = std::exchange(previous_, copy_of(*frame));
  // Soft telecine has the film's frames already. And decimate counts frames, so it cannot span a
  // gap.
  const bool is_film = repeats_a_field(frame.get()) || repeats_a_field(previous.get());
  if (is_film || (previous && (!are_alike(*previous, *frame) ||
                               frame->pts > previous->pts + 3 * previous->duration / 2)))
    finish();
  if (is_film) return sink_(std::move(frame));

  if (frame->format == AV_PIX_FMT_CUDA) frame = resources_.download(*frame);
  if (!graph_)
    graph_ = std::make_unique<FilterGraph>(*frame, chain_for(*frame, frame_rate_), frame_rate_, 0);
  graph_->push(std::move(frame));
  drain();
}

void Detelecine::finish() {
  if (!graph_) return;
  graph_->push(nullptr);
  drain();
  graph_.reset();
}

void Detelecine::drain() {
  while (Frame frame = graph_->pull()) sink_(std::move(frame));
}

}  // namespace gpuscale::cli

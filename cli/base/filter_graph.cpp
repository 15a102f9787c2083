#include "base/filter_graph.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

namespace gpuscale::cli {
namespace {

constexpr const char* kFailure = "cannot filter a frame";

void describe_source(AVFilterContext* source, const AVFrame& first, AVRational frame_rate) {
  const Owned<AVBufferSrcParameters, av_free> parameters(
      allocated(av_buffersrc_parameters_alloc()));
  parameters->format = first.format;
  parameters->time_base = first.time_base;
  parameters->frame_rate = frame_rate;
  parameters->hw_frames_ctx = first.hw_frames_ctx;
  parameters->alpha_mode = first.alpha_mode;
  parameters->width = first.width;
  parameters->height = first.height;
  parameters->color_space = first.colorspace;
  parameters->color_range = first.color_range;
  parameters->sample_rate = first.sample_rate;
  parameters->ch_layout = first.ch_layout;
  check(av_buffersrc_parameters_set(source, parameters.get()), kFailure);
}

}  // namespace

FilterGraph::FilterGraph(const AVFrame& first, const std::string& chain, AVRational frame_rate,
                         int threads)
    : graph_(allocated(avfilter_graph_alloc())) {
  graph_->nb_threads = threads;
  const bool is_sound = first.nb_samples != 0;
  const auto add = [&](const char* name) {
    return allocated(avfilter_graph_alloc_filter(graph_.get(), avfilter_get_by_name(name), name));
  };
  source_ = add(is_sound ? "abuffer" : "buffer");
  sink_ = add(is_sound ? "abuffersink" : "buffersink");
  describe_source(source_, first, frame_rate);
  for (AVFilterContext* end : {source_, sink_}) check(avfilter_init_dict(end, nullptr), kFailure);

  AVFilterInOut* in = nullptr;
  AVFilterInOut* out = nullptr;
  check(avfilter_graph_parse2(graph_.get(), chain.c_str(), &in, &out), kFailure);
  const Owned<AVFilterInOut, avfilter_inout_free> loose_ends[] = {{in, {}}, {out, {}}};
  check(avfilter_link(source_, 0, in->filter_ctx, in->pad_idx), kFailure);
  check(avfilter_link(out->filter_ctx, out->pad_idx, sink_, 0), kFailure);
  check(avfilter_graph_config(graph_.get(), nullptr), kFailure);
}

void FilterGraph::push(Frame frame) {
  check(av_buffersrc_add_frame(source_, frame.get()), kFailure);
}

Frame FilterGraph::pull() {
  Frame frame = make_frame();
  const int result = av_buffersink_get_frame(sink_, frame.get());
  if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return nullptr;
  check(result, kFailure);
  frame->time_base = av_buffersink_get_time_base(sink_);
  return frame;
}

}  // namespace gpuscale::cli

#pragma once

#include <string>

#include "base/av.hpp"

extern "C" {
#include <libavfilter/avfilter.h>
}

namespace gpuscale::cli {

// FFmpeg's filters, from one stream of sound or pictures to another.
class FilterGraph {
 public:
  // For frames like `first`. The chain is in FFmpeg's syntax, so it must hold no user's text.
  // Only some filters need the rate, and only pictures gain by threads, of which 0 is all.
  FilterGraph(const AVFrame& first, const std::string& chain, AVRational frame_rate = {0, 1},
              int threads = 1);

  // A null frame ends the stream.
  void push(Frame frame);

  // Null until more has been pushed. The time_base is set.
  Frame pull();

 private:
  Owned<AVFilterGraph, avfilter_graph_free> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
};

}  // namespace gpuscale::cli

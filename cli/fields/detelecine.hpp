#pragma once

#include <memory>

#include "base/filter_graph.hpp"
#include "device/thread_resources.hpp"

namespace gpuscale::cli {

// Undoes hard telecine with fieldmatch and decimate, which run on the host. A frame that still has
// combs comes out marked as interlaced.
class Detelecine {
 public:
  // The resources must outlive it.
  Detelecine(AVRational frame_rate, ThreadResources& resources, FrameSink sink);

  void add(Frame frame);
  void finish();

 private:
  void drain();

  AVRational frame_rate_;
  ThreadResources& resources_;
  FrameSink sink_;
  std::unique_ptr<FilterGraph> graph_;
  Frame previous_;
};

}  // namespace gpuscale::cli

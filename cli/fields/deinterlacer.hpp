#pragma once

#include <cstdint>
#include <memory>

#include "base/filter_graph.hpp"
#include "device/thread_resources.hpp"
#include "fields/field_policy.hpp"

namespace gpuscale::cli {

// Runs bwdif, or bwdif_cuda, on the frames that the policy names, and passes the others on. A
// result depends only on the frame and its two neighbours, and not on where decoding began.
class Deinterlacer {
 public:
  // Both must outlive it.
  Deinterlacer(const FieldPolicy& policy, ThreadResources& resources, FrameSink sink)
      : policy_(policy), resources_(resources), sink_(std::move(sink)) {}

  // Frames come in order, and labelled. One that is not wanted serves only as a neighbour.
  void add(Frame frame, bool is_wanted);
  void finish();

 private:
  void deinterlace(const AVFrame* next);
  void push(const AVFrame& frame);
  void give(Frame result, const AVFrame& source, int field) const;

  const FieldPolicy& policy_;
  ThreadResources& resources_;
  FrameSink sink_;

  Frame previous_;
  Frame current_;
  bool is_current_due_ = false;

  std::unique_ptr<FilterGraph> graph_;
  Frame graphs_first_;
  bool graph_has_current_ = false;  // and its previous frame before that
  int64_t pushed_ = 0;
};

}  // namespace gpuscale::cli

#pragma once

#include <gpuscale/gpuscale.hpp>

#include "host.hpp"

namespace gpuscale::vapoursynth {

// One call of Scale or Tonemap.
class Filter {
 public:
  Filter(const Host& host, Reference<VSNode> clip, Options options);

  VSNode* clip() const { return clip_.get(); }
  const VSVideoInfo& output_info() const { return output_info_; }

  // Any number of threads may call it at once.
  Reference<VSFrame> convert(const VSFrame* frame) const;

 private:
  gpuscale_image sample_image() const;
  bool fixes_size() const;
  VSVideoInfo derive_output_info() const;
  gpuscale_image output_for(const gpuscale_image& source) const;

  Host host_;
  Reference<VSNode> clip_;
  const VSVideoInfo& clip_info_;
  Options options_;
  Options twin_options_;  // settle the range
  VSVideoInfo output_info_;
  Device device_;  // last, so that a mistake does not wait for CUDA to start
};

}  // namespace gpuscale::vapoursynth

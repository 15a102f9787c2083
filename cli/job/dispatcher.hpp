#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "device/thread_resources.hpp"
#include "job/job.hpp"
#include "read/frame_selector.hpp"
#include "tracks/track_mapper.hpp"
#include "write/rung.hpp"

namespace gpuscale::cli {

// Takes a film's scaled frames and other packets in order, and hands them to its rungs: off the
// device, and at the rate that --fps asks for.
class Dispatcher {
 public:
  // The arguments must outlive the dispatcher.
  Dispatcher(Job& job, ThreadResources& resources, const std::vector<OutputSpec>& specs,
             TrackMapper& tracks, const ThreadGroup& group);

  // `threads` is how many cores the job has to itself.
  void start(ThreadGroup& group, int threads);

  // One frame for each spec.
  void add(const std::vector<Frame>& scaled);
  void add(Packet packet);

  void end();

  // Gives the files their names, once the thread group has ended well.
  void commit();

 private:
  std::vector<Frame> copy_for_encoders(const std::vector<Frame>& scaled);
  void repeat_held_until(int64_t slot);
  void send(std::vector<Frame> frames);
  void send(const AVPacket& packet);

  Job& job_;
  ThreadResources& resources_;
  const std::vector<OutputSpec>& specs_;
  TrackMapper& tracks_;
  std::deque<Rung> rungs_;

  FrameSelector selector_;
  std::vector<Frame> held_;  // the latest frames, for slots that have no frame of their own
  int64_t next_slot_ = 0;
};

}  // namespace gpuscale::cli

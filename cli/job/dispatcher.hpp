#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "device/thread_resources.hpp"
#include "job/job.hpp"
#include "package/package.hpp"
#include "subtitles/burner.hpp"
#include "timing/cadence.hpp"
#include "timing/captions.hpp"
#include "timing/order_keeper.hpp"
#include "timing/rate_converter.hpp"
#include "tracks/track_mapper.hpp"
#include "write/rung.hpp"

namespace gpuscale::cli {

// Takes a film's scaled frames and other packets in order, and hands them to its rungs: off the
// device, and with their final times.
//
//   order keeper -> cadence, unless there is --fps -> rate converter, if the rate must be constant
class Dispatcher {
 public:
  // The arguments must outlive the dispatcher. `burner` may be null, and `slots` are those of
  // --fps.
  Dispatcher(Job& job, ThreadResources& resources, const std::vector<OutputSpec>& specs,
             TrackMapper& tracks, SubtitleBurner* burner, std::optional<Slots> slots,
             const ThreadGroup& group);

  // `threads` is how many cores the job has to itself.
  void start(ThreadGroup& group, int threads);

  // With one frame for each spec.
  void add(Moment moment);
  void add(Packet packet);
  void add(Captions captions);

  void end();

  // Gives the files their names, once the thread group has ended well.
  void commit();

 private:
  void convert_rate_by(Slots slots);
  void add_timed(Moment moment);
  void prepare_for_encoders(Moment& moment);
  void send(Moment moment);
  void send(const AVPacket& packet);

  Job& job_;
  ThreadResources& resources_;
  const std::vector<OutputSpec>& specs_;
  TrackMapper& tracks_;
  SubtitleBurner* burner_;
  std::optional<Package> package_;
  std::deque<Rung> rungs_;

  std::optional<int64_t> earliness_;  // of an excerpt's first frame, in microseconds
  OrderKeeper order_;
  std::optional<Cadence> cadence_;
  std::optional<RateConverter> converter_;
  CaptionQueue captions_;
  bool has_captions_ = false;
};

}  // namespace gpuscale::cli

#include "job/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "base/interrupt.hpp"

namespace gpuscale::cli {

Dispatcher::Dispatcher(Job& job, ThreadResources& resources, const std::vector<OutputSpec>& specs,
                       TrackMapper& tracks, const ThreadGroup& group)
    : job_(job),
      resources_(resources),
      specs_(specs),
      tracks_(tracks),
      selector_(job.settings().excerpt, job.settings().fps) {
  if (job.container().is_nothing()) return;
  for (const OutputSpec& spec : specs) {
    rungs_.emplace_back(
        Rung::Destination{job.names().with_size(spec.width(), spec.height()), job.rules(),
                          spec.container, job.settings().encoder, tracks.contents()},
        group);
  }
}

void Dispatcher::start(ThreadGroup& group, int threads) {
  const AVRational fps = job_.settings().fps;
  for (Rung& rung : rungs_) {
    rung.start(group, fps.num != 0 ? fps : job_.input().video().frame_rate,
               std::max<int>(threads / rungs_.size(), 1));
  }
}

void Dispatcher::add(const std::vector<Frame>& scaled) {
  if (job_.settings().fps.num == 0) return send(copy_for_encoders(scaled));
  const int64_t slot = selector_.slot_of(*scaled.front());
  if (!held_.empty() && slot < next_slot_) return;
  repeat_held_until(slot);
  held_ = copy_for_encoders(scaled);
  next_slot_ = slot;
  repeat_held_until(slot + 1);
}

void Dispatcher::add(Packet packet) {
  tracks_.carry(std::move(packet), [this](Packet carried) { send(*carried); });
}

void Dispatcher::end() {
  if (!held_.empty()) repeat_held_until(selector_.slot_after(*held_.front()));
  if (job_.record().frames == 0) job_.fail_for_lack_of_frames();
  tracks_.finish([this](Packet carried) { send(*carried); });
  for (Rung& rung : rungs_) rung.end();
}

void Dispatcher::commit() {
  for (Rung& rung : rungs_) rung.commit();
}

std::vector<Frame> Dispatcher::copy_for_encoders(const std::vector<Frame>& scaled) {
  std::vector<Frame> frames(scaled.size());
  for (size_t rung = 0; rung < scaled.size(); ++rung) {
    AVBufferRef* nvenc_frames = specs_[rung].nvenc_frames.get();
    frames[rung] = rungs_.empty() ? copy_of(*scaled[rung])
                                  : resources_.copy_for_encoder(*scaled[rung], nvenc_frames);
  }
  if (!rungs_.empty()) resources_.wait();
  return frames;
}

void Dispatcher::repeat_held_until(int64_t slot) {
  for (; !held_.empty() && next_slot_ < slot; ++next_slot_) {
    std::vector<Frame> frames;
    for (const Frame& held : held_) {
      AVFrame& frame = *frames.emplace_back(copy_of(*held));
      frame.time_base = av_inv_q(job_.settings().fps);
      frame.pts = next_slot_;
      frame.duration = 1;
    }
    send(std::move(frames));
  }
}

void Dispatcher::send(std::vector<Frame> frames) {
  throw_if_interrupted();
  job_.count_frame(*frames.front());
  for (size_t rung = 0; rung < rungs_.size(); ++rung) {
    // An excerpt's first frame may be early by a rounding error, and MP4 would then hide it.
    if (job_.settings().excerpt.start != 0)
      frames[rung]->pts = std::max<int64_t>(frames[rung]->pts, 0);
    rungs_[rung].add(std::move(frames[rung]));
  }
}

void Dispatcher::send(const AVPacket& packet) {
  for (Rung& rung : rungs_) rung.add(copy_of(packet));
}

}  // namespace gpuscale::cli

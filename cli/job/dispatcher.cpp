#include "job/dispatcher.hpp"

#include <algorithm>
#include <utility>

#include "base/interrupt.hpp"
#include "scale/orientation.hpp"

namespace gpuscale::cli {
namespace {

// Five tell pulldown from video, and more tell an even rate from a chance.
size_t frames_to_see(const std::vector<OutputSpec>& specs) {
  constexpr size_t kMostBytes = 128 << 20;
  size_t bytes = 0;
  for (const OutputSpec& spec : specs) bytes += FramePool::bytes_of(spec.target.image);
  return std::clamp<size_t>(kMostBytes / bytes, 3, 8);
}

}  // namespace

Dispatcher::Dispatcher(Job& job, ThreadResources& resources, const std::vector<OutputSpec>& specs,
                       TrackMapper& tracks, SubtitleBurner* burner, std::optional<Slots> slots,
                       const ThreadGroup& group)
    : job_(job),
      resources_(resources),
      specs_(specs),
      tracks_(tracks),
      burner_(burner),
      order_([this](Moment moment) {
        cadence_ ? cadence_->add(std::move(moment)) : add_timed(std::move(moment));
      }) {
  if (slots) {
    convert_rate_by(*slots);
  } else {
    // An animation's delays are meant as they are, and this rate has each of them exactly.
    const bool keeps_delays = job.input().is_animation() && job.container().is_animation();
    cadence_.emplace(
        keeps_delays ? av_inv_q(job.input().video().time_base) : job.input().video().frame_rate,
        frames_to_see(specs), [this](Moment moment) { add_timed(std::move(moment)); });
  }
  if (job.container().is_nothing()) return;
  if (job.container().is_package()) {
    package_.emplace(job.names().text(), job.rules(), job.container(), tracks.contents(),
                     specs.front().encoder.keyframe_interval);
  }
  for (const OutputSpec& spec : specs) {
    rungs_.emplace_back(
        Rung::Destination{job.names().with_size(spec.width(), spec.height()), job.rules(),
                          spec.container, spec.encoder, tracks.contents(), resources.device(),
                          package_ ? package_->add_video(spec.container) : nullptr},
        group);
  }
}

void Dispatcher::start(ThreadGroup& group, int threads) {
  for (Rung& rung : rungs_) rung.start(group, std::max<int>(threads / rungs_.size(), 1));
}

// An excerpt's first frame may be early by a rounding error, and MP4 would then hide it.
void Dispatcher::add(Moment moment) {
  const AVFrame& frame = moment.first();
  if (!earliness_)
    earliness_ =
        job_.settings().selection.excerpt.start != 0 ? std::max<int64_t>(-start_of(frame), 0) : 0;
  moment.set_times(frame.pts + av_rescale_q(*earliness_, AV_TIME_BASE_Q, frame.time_base),
                   frame.duration, frame.time_base);
  order_.add(std::move(moment));
}

void Dispatcher::add(Packet packet) {
  if (burner_ != nullptr) burner_->watch(*packet);
  tracks_.carry(std::move(packet), [this](Packet carried) { send(*carried); });
}

void Dispatcher::add(Captions captions) {
  const Container& type = specs_.front().container;
  if (type.is_picture() || type.is_nothing()) return;
  if (type.carries_captions()) return captions_.add(std::move(captions));
  if (std::exchange(has_captions_, true)) return;
  job_.warner()("leaving out the closed captions, which only H.264, HEVC and MPEG-2 can carry");
}

void Dispatcher::end() {
  const int64_t duration = job_.settings().selection.excerpt.duration;
  order_.finish();
  if (cadence_) cadence_->finish();
  if (converter_) converter_->finish(duration != 0 && !cadence_ ? duration : INT64_MAX);
  if (job_.record().frames == 0) job_.fail_for_lack_of_frames();
  tracks_.finish([this](Packet carried) { send(*carried); });
  for (Rung& rung : rungs_) rung.end();
}

void Dispatcher::commit() {
  size_t written = 0;
  for (Rung& rung : rungs_) written += rung.commit() ? 1 : 0;
  if (package_ && !package_->commit()) written = 0;
  if (written == 0 && !rungs_.empty()) job_.record().status = Record::Status::kSkipped;
}

void Dispatcher::convert_rate_by(Slots slots) {
  converter_.emplace(
      slots, job_.input().name(), [this](Moment& moment) { prepare_for_encoders(moment); },
      [this](Moment moment) { send(std::move(moment)); });
}

void Dispatcher::add_timed(Moment moment) {
  if (cadence_ && !converter_ && specs_.front().container.needs_constant_rate())
    convert_rate_by({cadence_->rate(), cadence_->rate()});
  if (converter_) return converter_->add(std::move(moment));
  prepare_for_encoders(moment);
  send(std::move(moment));
}

void Dispatcher::prepare_for_encoders(Moment& moment) {
  if (burner_ != nullptr) {
    if (is_shown_turned(*moment.frames[0]))
      throw AvError(
          "cannot burn subtitles into a picture that players will turn; leave out --no-autorotate");
    burner_->burn(moment);
  }
  if (rungs_.empty() || specs_.front().is_encoded_in_place()) {
    if (burner_ != nullptr) resources_.wait();
    return;
  }
  std::vector<Frame> copies(specs_.size());
  for (size_t rung = 0; rung < specs_.size(); ++rung)
    copies[rung] =
        resources_.copy_for_encoder(*moment.frames[rung], specs_[rung].nvenc_frames.get());
  resources_.wait();
  moment.frames = std::move(copies);
}

void Dispatcher::send(Moment moment) {
  throw_if_interrupted();
  if (job_.record().frames == 0)
    tracks_.start_video(cadence_ ? cadence_->rate() : job_.settings().fps,
                        start_of(moment.first()));
  job_.count_frame(moment.first());
  captions_.attach_to(moment);
  for (size_t rung = 0; rung < rungs_.size(); ++rung)
    rungs_[rung].add(std::move(moment.frames[rung]));
}

void Dispatcher::send(const AVPacket& packet) {
  if (package_) return package_->write(copy_of(packet));
  for (Rung& rung : rungs_) rung.add(copy_of(packet));
}

}  // namespace gpuscale::cli

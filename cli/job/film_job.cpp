#include "job/film_job.hpp"

extern "C" {
#include <libavutil/cpu.h>
}

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/interrupt.hpp"
#include "job/dispatcher.hpp"
#include "job/explanation.hpp"
#include "split/decode_worker.hpp"

namespace gpuscale::cli {
namespace {

struct Scaled {
  Moment moment;
  std::string explanation;
};

// The packets are those of the streams other than the video.
using SegmentQueue = BoundedQueue<std::variant<Scaled, Captions, Packet, SegmentEnd>>;

// A decode worker that scales its frames, on a CUDA stream of its own.
class ScalingWorker {
 public:
  ScalingWorker(Job& job, const SharedDevice& device, PacketBuffer& packets, int index)
      : settings_(job.settings()),
        resources_(device, settings_.options),
        decoder_(job.input(), packets, index, resources_, job.reader_callbacks()) {}

  DecodeWorker& decoder() { return decoder_; }
  [[nodiscard]] const ThreadResources& resources() const { return resources_; }

  void run(const std::vector<OutputSpec>& specs, const FieldPolicy& policy,
           std::optional<Slots> slots, SegmentQueue& output) {
    std::deque<Scaler> scalers;
    for (const OutputSpec& spec : specs) scalers.emplace_back(resources_, spec);
    decoder_.run(policy, slots,
                 {[&](Frame frame) { output.push(scale(scalers, *frame), kFrameWeight); },
                  [&](Captions captions) { output.push(std::move(captions)); },
                  [&](Packet packet) { output.push(std::move(packet)); },
                  [&](SegmentEnd end) { output.push(end); }});
  }

 private:
  Scaled scale(std::deque<Scaler>& scalers, const AVFrame& frame) {
    const SharedDevice& device = resources_.device();
    Scaled scaled;
    if (settings_.explain) scaled.explanation = explain_source(decoder_.reader(), device, frame);
    for (Scaler& scaler : scalers) {
      scaled.moment.frames.push_back(scaler.scale(frame));
      if (settings_.explain) scaled.explanation += explain_rung(scaler, device, frame);
    }
    resources_.wait();
    return scaled;
  }

  const Settings& settings_;
  ThreadResources resources_;
  DecodeWorker decoder_;
};

std::unique_ptr<SubtitleBurner> make_burner(Job& job, ThreadResources& resources) {
  const std::string& name = job.settings().tracks.burnt;
  if (name.empty()) return nullptr;
  return std::make_unique<SubtitleBurner>(job.input(), name, resources, job.warner());
}

class FilmJob {
 public:
  FilmJob(Job& job, ThreadResources& resources, int films_at_once)
      : job_(job),
        resources_(resources),
        films_at_once_(films_at_once),
        burner_(make_burner(job, resources)),
        tracks_(job.input(), job.container(), job.settings().tracks,
                burner_ ? burner_->track() : std::nullopt, job.settings().scaling.metadata,
                job.warner()),
        packets_(job.input(), group_.stop_token()) {}

  void run() {
    ScalingWorker& lead = workers_.emplace_back(job_, resources_.device(), packets_, 0);
    const AVFrame* first = lead.decoder().peek_first_frame();
    if (first == nullptr) job_.fail_for_lack_of_frames();
    const FieldPolicy policy = job_.field_policy(*first);
    specs_ =
        job_.specify_outputs(lead.decoder().reader(), *policy.preview(*first), lead.resources());
    if (specs_.empty()) return;
    if (!specs_.front().metadata.keeps_view) tracks_.forget_stereo_layout();
    // decimate works through a film in fives, from its start.
    add_workers(packets_.may_split() && !policy.detelecines() ? wanted_workers(*first) : 1);

    std::optional<Slots> slots;
    if (const AVRational fps = job_.settings().fps; fps.num != 0)
      slots.emplace(fps, job_.input().video().frame_rate);
    // Fields are made into frames with the help of their neighbours.
    if (slots && !policy.detelecines() && !may_have_fields(*first, policy) &&
        !carries_captions(*first))
      packets_.skip_for(*slots);
    Dispatcher dispatcher(job_, resources_, specs_, tracks_, burner_.get(), slots, group_);
    group_.run([&] {
      dispatcher.start(group_, av_cpu_count() / films_at_once_);
      for (size_t worker = 0; worker < workers_.size(); ++worker) {
        group_.start([&, worker] { workers_[worker].run(specs_, policy, slots, queues_[worker]); });
      }
      merge(dispatcher);
      dispatcher.end();
    });
    throw_if_interrupted();
    check_animation_is_whole();
    dispatcher.commit();
  }

 private:
  [[nodiscard]] bool may_have_fields(const AVFrame& first, const FieldPolicy& policy) const {
    return job_.input().video().parameters->field_order > AV_FIELD_PROGRESSIVE ||
           policy.deinterlaces(first) || job_.settings().fields.is_always_interlaced;
  }

  [[nodiscard]] bool carries_captions(const AVFrame& first) const {
    return specs_.front().container.carries_captions() &&
           av_frame_get_side_data(&first, AV_FRAME_DATA_A53_CC) != nullptr;
  }

  // No later keyframe mends a lost part of one.
  void check_animation_is_whole() {
    Input& input = job_.input();
    if (!input.play_count()) return;
    const std::string fault = input.damage().take();
    fault.empty() || spares_pixels(fault) ? input.damage().note(fault) : input.end_early(fault);
  }

  // A software decoder has threads of its own, so by default only NVDEC gets more workers.
  [[nodiscard]] int wanted_workers(const AVFrame& first) const {
    if (job_.settings().decoders != 0) return job_.settings().decoders;
    if (first.format != AV_PIX_FMT_CUDA) return 1;
    return (resources_.device().video_decoders() + films_at_once_ - 1) / films_at_once_;
  }

  // A worker works at full speed only if it can hold a segment until the earlier ones are out.
  [[nodiscard]] size_t frames_for_each(int workers) const {
    constexpr size_t kFewestFrames = 4;
    constexpr size_t kMostFrames = 256;
    constexpr size_t kHostBytes = size_t{512} << 20;
    if (workers == 1) return kFewestFrames;
    const SharedDevice& device = resources_.device();
    const size_t budget = device.is_gpu() ? device.bytes_for_frames() : kHostBytes;
    size_t frame_bytes = 0;
    for (const OutputSpec& spec : specs_) frame_bytes += FramePool::bytes_of(spec.target.image);
    return std::clamp(budget / films_at_once_ / workers / frame_bytes, kFewestFrames, kMostFrames);
  }

  void add_workers(int workers) {
    if (workers == 1) packets_.stop_splitting();
    const size_t frames = frames_for_each(workers);
    for (int worker = 0; worker < workers; ++worker) {
      if (worker != 0) workers_.emplace_back(job_, resources_.device(), packets_, worker);
      queues_.emplace_back(frames * kFrameWeight, group_.stop_token());
    }
    if (workers == 1) return;
    split_text_ =
        "split:  at safe keyframes, over up to " + std::to_string(workers) + " decoders\n";
  }

  // If a split point's own frame is lost to damage, the worker before decodes on through that
  // segment.
  void merge(Dispatcher& dispatcher) {
    std::optional<int64_t> next = 0;
    for (int64_t segment = 0; const std::optional<int> worker = packets_.next_worker(); ++segment) {
      const bool is_next = next == segment;
      const SegmentEnd end = merge_segment(queues_[*worker], is_next, dispatcher);
      job_.record().segments = segment + 1;
      if (!is_next) continue;
      if (!end.was_joined) {
        throw AvError(job_.input().name() + " cannot be decoded in parts; try --decoders 1");
      }
      next = end.next;
    }
  }

  SegmentEnd merge_segment(SegmentQueue& queue, bool takes_frames, Dispatcher& dispatcher) {
    while (auto item = queue.pop()) {
      if (const auto* end = std::get_if<SegmentEnd>(&*item)) return *end;
      if (auto* packet = std::get_if<Packet>(&*item)) {
        dispatcher.add(std::move(*packet));
      } else if (auto* captions = std::get_if<Captions>(&*item)) {
        if (takes_frames) dispatcher.add(std::move(*captions));
      } else if (takes_frames) {
        auto& scaled = std::get<Scaled>(*item);
        if (!scaled.explanation.empty())
          job_.explain(split_text_ + scaled.explanation + tracks_.text());
        dispatcher.add(std::move(scaled.moment));
      }
    }
    throw Stopped();
  }

  Job& job_;
  ThreadResources& resources_;
  int films_at_once_;
  ThreadGroup group_;
  std::unique_ptr<SubtitleBurner> burner_;
  TrackMapper tracks_;
  PacketBuffer packets_;
  std::deque<ScalingWorker> workers_;
  std::vector<OutputSpec> specs_;    // after the workers: NVENC's frames use the first one's stream
  std::deque<SegmentQueue> queues_;  // by worker
  std::string split_text_;
};

}  // namespace

void run_film_job(Job& job, ThreadResources& resources, int films_at_once) {
  FilmJob(job, resources, films_at_once).run();
}

}  // namespace gpuscale::cli

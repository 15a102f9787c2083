#include "job/picture_job.hpp"

#include <list>
#include <utility>

#include "base/interrupt.hpp"
#include "fields/field_stage.hpp"
#include "job/explanation.hpp"
#include "read/video_reader.hpp"
#include "still/description.hpp"
#include "timing/frame_selector.hpp"
#include "write/picture_writer.hpp"

namespace gpuscale::cli {
namespace {

// A film can go on after a bad frame, but a picture that is partly missing is lost.
void check_whole(Input& input, VideoReader& reader) {
  const std::string fault = reader.take_damage();
  const bool is_all = !input.is_jpeg_file() && input.has_no_more_frames();
  while (is_all && input.read()) {
  }
  if (is_all && (input.is_picture() || input.play_count()) && !fault.empty() &&
      !spares_pixels(fault)) {
    input.end_early(fault);
  } else if (!input.starts_midway()) {  // a decoder that joins a stream misses references
    input.damage().note(fault);
  }
}

Frame first_frame(Job& job, VideoReader& reader, ThreadResources& resources) {
  Input& input = job.input();
  Frame first;
  const auto keep_first = [&](Frame frame) {
    if (!first && is_in_excerpt(*frame, input.excerpt())) first = std::move(frame);
  };
  std::optional<FieldPolicy> policy;
  std::optional<FieldStage> stage;
  const auto add = [&](Frame frame) {
    if (!policy) {
      policy = job.field_policy(*frame);
      stage.emplace(*policy, input.video().frame_rate, resources, keep_first);
    }
    policy->label(*frame);
    const bool is_wanted = !first && (input.excerpt().start == 0 || end_of(*frame) > 0);
    stage->add(std::move(frame), is_wanted);
  };
  for (bool has_ended = false; !first && !has_ended;) {
    throw_if_interrupted();
    Packet packet = input.read();
    has_ended = !packet;
    if (!packet || packet->stream_index == input.video().index)
      reader.decode(std::move(packet), add);
  }
  if (!first && stage) stage->finish();
  if (!first) job.fail_for_lack_of_frames();
  check_whole(input, reader);
  return first;
}

class PictureJob {
 public:
  PictureJob(Job& job, ThreadResources& resources)
      : job_(job), resources_(resources), reader_(job.input(), resources, job.reader_callbacks()) {}

  void run() {
    using Field = NamePattern::Field;
    const NamePattern& names = job_.names();
    const bool has_pages = job_.input().pages() > 1;
    if (has_pages && (names.has(Field::kFrame) || job_.container().is_nothing())) {
      int number = 0;
      each_page([&](const AVFrame& page) { write_files(page, ++number); });
    } else if (has_pages && job_.container().holds_pages() && names.is_complete()) {
      write_pages_in_one_file();
    } else {
      write_files(*first_frame(job_, reader_, resources_), 1);
      if (has_pages || (job_.input().is_animation() && job_.input().excerpt().start == 0))
        job_.warner()(std::string("taking only the first ") + (has_pages ? "page" : "frame") +
                      "; {frame} in the output's name gives them all");
    }
    if (!job_.container().is_nothing())
      job_.record().status = has_written_ ? Record::Status::kDone : Record::Status::kSkipped;
  }

 private:
  using Use = std::function<void(const OutputSpec&, Frame)>;

  void each_page(const std::function<void(const AVFrame&)>& use) {
    while (Packet packet = job_.input().read()) {
      throw_if_interrupted();
      reader_.decode(std::move(packet), [&](Frame page) {
        if (is_in_excerpt(*page, job_.input().excerpt())) use(*page);
      });
    }
    if (job_.record().frames == 0) job_.fail_for_lack_of_frames();
  }

  // Viewers clip the colours that sRGB lacks. So does the core from a profile, but not from tags.
  [[nodiscard]] Frame described_for_viewers(const AVFrame& decoded) const {
    Frame frame = copy_of(decoded);
    const bool goes_to_srgb =
        !job_.container().holds_profile() || word_of(job_.input().options(), "profile") == "srgb";
    if (job_.input().still() != nullptr && goes_to_srgb &&
        frame->color_trc == AVCOL_TRC_IEC61966_2_1)
      attach_profile(*frame, profile_for(decoded));
    return frame;
  }

  void scale(const AVFrame& decoded, const Use& use) {
    const Frame described = described_for_viewers(decoded);
    const AVFrame& source = *described;
    const bool is_gathered = job_.input().is_jpeg_file() && FramePool::is_own_on_gpu(source);
    std::string explanation;
    for (const OutputSpec& spec : job_.specify_outputs(reader_, source, resources_)) {
      Scaler scaler(resources_, spec);
      const Frame scaled =
          scaler.scale(source, is_gathered ? Scaler::Turn::kWithOthers : Scaler::Turn::kQueued);
      if (job_.settings().explain) explanation += explain_rung(scaler, resources_.device(), source);
      Frame picture = spec.container.is_nothing() ? nullptr
                      : spec.is_encoded_in_place()
                          ? copy_of(*scaled)
                          : resources_.copy_for_encoder(*scaled, spec.nvenc_frames.get());
      if (!is_gathered || !spec.is_encoded_in_place()) resources_.wait();
      if (picture) use(spec, std::move(picture));
    }
    if (!explanation.empty())
      job_.explain(explain_source(reader_, resources_.device(), source) + explanation);
    throw_if_interrupted();
    job_.count_frame(source);
  }

  void write_files(const AVFrame& source, int number) {
    std::list<PendingFile> files;
    scale(source, [&](const OutputSpec& spec, Frame picture) {
      const std::string path =
          job_.names().with_size(spec.width(), spec.height()).with_frame(number).text();
      if (job_.names().has(NamePattern::Field::kFrame) && !job_.rules().wants(path)) return;
      write_picture(files.emplace_back(path, job_.rules()), spec.container, job_.settings().encoder,
                    resources_.device(), std::move(picture));
    });
    throw_if_interrupted();
    for (PendingFile& file : files) has_written_ |= file.commit();
  }

  void write_pages_in_one_file() {
    PendingFile file(job_.names().text(), job_.rules());
    const auto writer =
        open_still_writer(job_.container(), job_.settings().encoder, resources_.device(), 1);
    each_page([&](const AVFrame& page) {
      scale(page, [&](const OutputSpec&, Frame picture) { writer->add(*picture); });
    });
    finish_still(*writer, file);
    has_written_ = file.commit();
  }

  Job& job_;
  ThreadResources& resources_;
  VideoReader reader_;
  bool has_written_ = false;
};

}  // namespace

void run_picture_job(Job& job, ThreadResources& resources) { PictureJob(job, resources).run(); }

}  // namespace gpuscale::cli

#include "job/picture_job.hpp"

#include <list>
#include <utility>

#include "base/interrupt.hpp"
#include "fields/field_stage.hpp"
#include "job/explanation.hpp"
#include "read/video_reader.hpp"
#include "timing/frame_selector.hpp"
#include "write/film_writer.hpp"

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

}  // namespace

void run_picture_job(Job& job, ThreadResources& resources) {
  VideoReader reader(job.input(), resources, job.reader_callbacks());
  const Frame source = first_frame(job, reader, resources);
  std::string explanation;
  std::list<PendingFile> files;
  for (const OutputSpec& spec : job.specify_outputs(reader, *source, resources)) {
    Scaler scaler(resources, spec);
    const Frame scaled = scaler.scale(*source);
    if (job.settings().explain) explanation += explain_rung(scaler, resources.device(), *source);
    Frame picture = spec.container.is_nothing()
                        ? nullptr
                        : resources.copy_for_encoder(*scaled, spec.nvenc_frames.get());
    resources.wait();
    if (!picture) continue;
    files.emplace_back(job.names().with_size(spec.width(), spec.height()).text(), job.rules());
    write_picture(files.back(), spec.container, job.settings().encoder, std::move(picture));
  }
  if (!explanation.empty())
    job.explain(explain_source(reader, resources.device(), *source) + explanation);
  throw_if_interrupted();
  size_t written = 0;
  for (PendingFile& file : files) written += file.commit() ? 1 : 0;
  if (written == 0 && !files.empty()) job.record().status = Record::Status::kSkipped;
  job.count_frame(*source);
}

}  // namespace gpuscale::cli

#include "job/picture_job.hpp"

#include <list>
#include <utility>

#include "base/interrupt.hpp"
#include "job/explanation.hpp"
#include "read/frame_selector.hpp"
#include "read/video_reader.hpp"
#include "write/film_writer.hpp"

namespace gpuscale::cli {
namespace {

Frame first_frame(Job& job, VideoReader& reader) {
  Input& input = job.input();
  FrameSelector selector(job.settings().excerpt, job.settings().fps);
  Frame first;
  for (bool has_ended = false; !first && !has_ended;) {
    throw_if_interrupted();
    Packet packet = input.read();
    has_ended = !packet;
    if (packet && packet->stream_index != input.video().index) continue;
    reader.decode(std::move(packet), [&](Frame frame) {
      if (!first && selector.takes(*frame)) first = std::move(frame);
    });
  }
  if (!first) job.fail_for_lack_of_frames();
  // A decoder that joins a stream misses references, which is no damage.
  if (!input.starts_midway()) input.damage().note(reader.take_damage());
  return first;
}

}  // namespace

void run_picture_job(Job& job, ThreadResources& resources) {
  VideoReader reader(job.input(), resources, job.reader_callbacks());
  const Frame source = first_frame(job, reader);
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
  for (PendingFile& file : files) file.commit();
  job.count_frame(*source);
}

}  // namespace gpuscale::cli

#include "write/muxer.hpp"

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/stereo3d.h>
}

#include <algorithm>
#include <utility>

namespace gpuscale::cli {
namespace {

using Context = Owned<AVFormatContext, avformat_free_context>;

Context make_context(const Container& container, AVIOContext* file, std::string_view failure) {
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, &container.muxer(), nullptr, nullptr), failure);
  context->pb = file;
  context->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // Y4M beyond 8 bits
  return Context(context);
}

AVStream* add_track(AVFormatContext& context, const Track& track, std::string_view failure) {
  AVStream* stream = allocated(avformat_new_stream(&context, nullptr));
  check(avcodec_parameters_copy(stream->codecpar, track.parameters.get()), failure);
  stream->codecpar->codec_tag = 0;  // each container has tags of its own
  stream->metadata = copy_of(track.metadata.get()).release();
  stream->time_base = track.time_base;
  stream->disposition = track.disposition;
  return stream;
}

// Counts in samples where it can, so that the rounding of a coarse time base is not handed on.
void rescale(AVPacket& packet, const AVStream& stream, int64_t& next_sample) {
  AVCodecParameters* codec = stream.codecpar;
  const bool is_timed_sound = codec->codec_type == AVMEDIA_TYPE_AUDIO && codec->sample_rate > 0 &&
                              packet.dts != AV_NOPTS_VALUE;
  int samples = is_timed_sound ? av_get_audio_frame_duration2(codec, packet.size) : 0;
  if (is_timed_sound && samples <= 0) samples = codec->frame_size;
  const int64_t dts = packet.dts;
  av_packet_rescale_ts(&packet, packet.time_base, stream.time_base);
  if (samples > 0) {
    packet.pts = packet.dts = av_rescale_delta(packet.time_base, dts, {1, codec->sample_rate},
                                               samples, &next_sample, stream.time_base);
  }
  packet.time_base = stream.time_base;
}

// A phone's tags have no atoms of their own. A cover cannot go with them.
bool has_free_tags(const Container& container, const Contents& contents) {
  const bool has_cover = std::ranges::any_of(
      contents.tracks, [](const Track& track) { return track.picture != nullptr; });
  return container.is_one_of(kMp4Muxers) && !has_cover &&
         av_dict_get(contents.metadata.get(), "com.", nullptr, AV_DICT_IGNORE_SUFFIX) != nullptr;
}

// Otherwise MP4 also gets Apple's box, which names no packing and which FFmpeg's players prefer.
void state_only_the_packing(const AVCodecParameters& video) {
  const AVPacketSideData* data = av_packet_side_data_get(
      video.coded_side_data, video.nb_coded_side_data, AV_PKT_DATA_STEREO3D);
  if (data == nullptr) return;
  auto& stereo = *reinterpret_cast<AVStereo3D*>(data->data);
  if (stereo.view == AV_STEREO3D_VIEW_PACKED) stereo.view = AV_STEREO3D_VIEW_UNSPEC;
}

}  // namespace

Muxer::Muxer(const Output& output, const Container& container, const AVCodecContext* video,
             const Contents& contents)
    : failure_(output.failure),
      context_(make_context(container, output.io, failure_)),
      longest_step_(container.is_one_of(kMp4Muxers) ? INT32_MAX - 1 : INT64_MAX) {
  context_->url = allocated(av_strdup(output.url.c_str()));  // to move the index, it reads the file
  if (video != nullptr) add_video(container, *video, contents);
  for (const Track& track : contents.tracks)
    clocks_[track.number].stream = add_track(*context_, track, failure_);
  add_chapters(contents.chapters);
  context_->metadata = copy_of(contents.metadata.get()).release();
  set_options(output, container, contents);
  check(avformat_write_header(context_.get(), nullptr), failure_);
  // The header has taken this one, and it would be written twice.
  if (has_free_tags(container, contents))
    check(av_dict_set(&context_->metadata, "creation_time", nullptr, 0), failure_);

  for (const Track& track : contents.tracks) {
    if (!track.picture) continue;
    Packet picture = copy_of(*track.picture);
    picture->stream_index = track.number;
    write(std::move(picture));
  }
}

void Muxer::set_options(const Output& output, const Container& container,
                        const Contents& contents) {
  const auto set = [&](const char* name, const std::string& value) {
    check(av_opt_set(context_.get(), name, value.c_str(), AV_OPT_SEARCH_CHILDREN), failure_);
  };
  for (const auto& [name, value] : output.options) set(name.c_str(), value);
  // With its index first, or in fragments, a file can be played while it is fetched.
  if (container.is_one_of(kMp4Muxers) && !container.is_one_of("ismv") && !container.is_package())
    set("movflags",
        container.is_stream() ? "+frag_keyframe+delay_moov+default_base_moof" : "+faststart");
  if (has_free_tags(container, contents)) set("movflags", "+use_metadata_tags");

  const int plays = contents.play_count.value_or(0);
  // GIF counts the repeats, and has no count for none.
  if (container.is_one_of("gif"))
    set("loop", std::to_string(plays == 1 ? -1 : std::max(plays - 1, 0)));
  if (container.is_one_of("apng") && contents.play_count) set("plays", std::to_string(plays));
}

void Muxer::add_video(const Container& container, const AVCodecContext& video,
                      const Contents& contents) {
  AVStream* stream = clocks_[kVideo].stream =
      allocated(avformat_new_stream(context_.get(), nullptr));
  check(avcodec_parameters_from_context(stream->codecpar, &video), failure_);
  stream->time_base = video.time_base;
  stream->avg_frame_rate = video.framerate;
  stream->sample_aspect_ratio = video.sample_aspect_ratio;
  stream->metadata = copy_of(contents.video_metadata.get()).release();
  stream->disposition = AV_DISPOSITION_DEFAULT;
  if (container.is_one_of(kMp4Muxers)) state_only_the_packing(*stream->codecpar);
  // Apple's players take no other tag.
  if (video.codec_id == AV_CODEC_ID_HEVC && container.is_one_of("mp4,mov")) {
    stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  }
}

// libavformat has no call for this, and frees them with the context.
void Muxer::add_chapters(const std::vector<Chapter>& chapters) {
  context_->chapters =
      static_cast<AVChapter**>(allocated(av_calloc(chapters.size(), sizeof(void*))));
  for (const Chapter& chapter : chapters) {
    auto* added = static_cast<AVChapter*>(allocated(av_mallocz(sizeof(AVChapter))));
    context_->chapters[context_->nb_chapters++] = added;
    *added = {context_->nb_chapters, AV_TIME_BASE_Q, chapter.start, chapter.end,
              copy_of(chapter.metadata.get()).release()};
  }
}

void Muxer::write(Packet packet) {
  Clock& clock = clocks_.at(packet->stream_index);
  rescale(*packet, *clock.stream, clock.next_sample);
  packet->stream_index = clock.stream->index;
  // That muxer would give the last frame the delay of the one before.
  if (context_->oformat->name == std::string_view("apng"))
    check(av_opt_set_q(
              context_->priv_data, "final_delay",
              av_d2q(std::min(packet->duration * av_q2d(packet->time_base), 1.0 * UINT16_MAX),
                     UINT16_MAX),
              0),
          failure_);
  // Muxers refuse a time that stands still, as joined recordings and overlapping subtitles have.
  if (packet->dts != AV_NOPTS_VALUE) {
    const int64_t gap = clock.latest_dts != AV_NOPTS_VALUE
                            ? std::max(packet->pts, packet->dts) - clock.latest_dts
                            : 0;
    if (gap > longest_step_) {
      throw AvError(failure_ + ": a gap of " +
                    std::to_string(av_rescale_q(gap, packet->time_base, {1, 1})) +
                    " seconds is longer than this type of file can hold");
    }
    const int step = (context_->oformat->flags & AVFMT_TS_NONSTRICT) != 0 ? 0 : 1;
    packet->dts = clock.latest_dts = std::max(packet->dts, clock.latest_dts + step);
    packet->pts = clock.latest_pts = std::max(packet->pts, packet->dts);
    clock.end = std::max(clock.end, packet->pts + packet->duration);
  }
  check(av_interleaved_write_frame(context_.get(), packet.get()), failure_);
}

void Muxer::cut(AVIOContext* next) {
  check(av_write_frame(context_.get(), nullptr), failure_);
  context_->pb = next;
}

void Muxer::finish() { check(av_write_trailer(context_.get()), failure_); }

bool Muxer::accepts(const Container& container, const Track& track) {
  if (!container.holds(track.parameters->codec_id)) return false;
  if (container.is_package() && track.parameters->codec_id == AV_CODEC_ID_WEBVTT) return true;
  // These refuse a broadcast's AAC only at its first packet.
  const bool is_adts =
      track.parameters->codec_id == AV_CODEC_ID_AAC && track.parameters->extradata_size == 0;
  const bool has_early_header =
      container.is_package() || (container.is_stream() && !container.is_one_of("mpegts"));
  if (is_adts && (has_early_header || container.is_one_of("avi,asf"))) return false;
  // Most muxers check no more than that, and some cannot start without video.
  if (!container.is_one_of(kMp4Muxers) && !container.is_one_of("matroska,webm,flv,mpegts"))
    return true;

  constexpr const char* kFailure = "cannot try the muxer";
  AVIOContext* memory = nullptr;
  check(avio_open_dyn_buf(&memory), kFailure);
  const auto free_memory = [](AVIOContext* file) {
    uint8_t* bytes = nullptr;
    avio_close_dyn_buf(file, &bytes);
    av_free(bytes);
  };
  const std::unique_ptr<AVIOContext, decltype(free_memory)> file(memory, free_memory);
  file->seekable = AVIO_SEEKABLE_NORMAL;
  const Context trial = make_context(container, file.get(), kFailure);
  add_track(*trial, track, kFailure);
  const int result = avformat_write_header(trial.get(), nullptr);
  forget_logged_cause();
  return result >= 0;
}

}  // namespace gpuscale::cli

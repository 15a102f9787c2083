#include "subtitles/cue_source.hpp"

#include <utility>

#include "base/interrupt.hpp"
#include "base/language.hpp"
#include "read/track_names.hpp"
#include "subtitles/line_end_mender.hpp"

namespace gpuscale::cli {
namespace {

bool names_a_track(const std::string& name) {
  return is_track_number(name) || name == "und" || !parse_language(name).tag.empty();
}

// VobSub is an index and a file of pictures, and either may be named. Empty for other types.
std::filesystem::path vobsub_index_of(std::filesystem::path path) {
  const std::string extension = path.extension();
  if (extension == ".idx" || extension == ".IDX") return path;
  if (extension != ".sub" && extension != ".SUB") return {};
  std::error_code ignored;
  return exists(path.replace_extension(extension == ".sub" ? ".idx" : ".IDX"), ignored) ? path : "";
}

// This demuxer opens the pictures by itself, and no other file.
Demuxing open_vobsub(AVIOContext* index, const std::filesystem::path& path,
                     const std::string& failure) {
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = index;
  context->protocol_whitelist = av_strdup("file");
  check(avformat_open_input(&context, ("file:" + path.string()).c_str(),
                            av_find_input_format("vobsub"), nullptr),
        failure);
  return Demuxing(context);
}

}  // namespace

CueSource::CueSource(Input& input, const std::string& name, Warn warn)
    : warn_(std::move(warn)), failure_("cannot read the subtitles " + name) {
  if (!names_a_track(name)) {
    read_file(name, input.excerpt().start);
    return;
  }
  track_ = find_track(input.streams(), AVMEDIA_TYPE_SUBTITLE, name);
  if (!track_)
    throw AvError(input.name() + ' ' +
                  describe_lack_of(input.streams(), AVMEDIA_TYPE_SUBTITLE, name));
  const SourceTrack& source = input.streams().track(*track_);
  open_decoder(*source.parameters, source.time_base);
  input.hasten(*track_);
}

void CueSource::open_decoder(const AVCodecParameters& stream, AVRational time_base) {
  const AVCodec* codec = avcodec_find_decoder(stream.codec_id);
  if (codec == nullptr)
    throw AvError(failure_ + ": there is no decoder for " + avcodec_get_name(stream.codec_id));
  decoder_ = make_decoder_context(*codec, stream, time_base);
  check(avcodec_open2(decoder_.get(), nullptr, nullptr), failure_);
}

void CueSource::read_file(const std::string& path, int64_t start) {
  const std::filesystem::path index_file = vobsub_index_of(path);
  const File file =
      open_file(index_file.empty() ? path : index_file.string(), AVIO_FLAG_READ, failure_);
  const LineEndMender mended(*file);
  Demuxing demuxer;
  try {
    demuxer = index_file.empty() ? open_demuxer(mended.file(), path, nullptr, nullptr, failure_)
                                 : open_vobsub(mended.file(), index_file, failure_);
  } catch (const AvError& error) {
    if (error.code() != AVERROR_INVALIDDATA) throw;
    throw AvError(failure_ + ": the file is empty, or its type or its encoding is not known");
  }
  const int index = av_find_best_stream(demuxer.get(), AVMEDIA_TYPE_SUBTITLE, -1, -1, nullptr, 0);
  if (index < 0) throw AvError(failure_ + ": the file holds none");
  const AVStream& stream = *demuxer->streams[index];
  open_decoder(*stream.codecpar, stream.time_base);

  for (Packet packet; av_read_frame(demuxer.get(), (packet = make_packet()).get()) >= 0;) {
    throw_if_interrupted();
    if (packet->stream_index != index) continue;
    packet->time_base = stream.time_base;
    shift_times(*packet, -av_rescale_q(start, AV_TIME_BASE_Q, stream.time_base));
    if (!is_text()) {
      add(std::move(packet));
    } else if (std::optional<Cue> cue = decode(*packet)) {
      cues_.push_back(*cue);
    }
  }
  check(file->error, failure_);
  if (cues_.empty() && packets_.empty()) throw AvError(failure_ + ": the file holds none");
}

std::optional<Cue> CueSource::decode(const AVPacket& packet) {
  const std::shared_ptr<AVSubtitle> subtitle(new AVSubtitle{}, [](AVSubtitle* made) {
    avsubtitle_free(made);
    delete made;
  });
  int is_whole = 0;
  try {
    if (packet.size != 0)
      check(avcodec_decode_subtitle2(decoder_.get(), subtitle.get(), &is_whole, &packet), failure_);
  } catch (const AvError& error) {
    if (!error.cause().starts_with("Invalid UTF-8")) throw;
    throw AvError(failure_, "the text is neither UTF-8 nor UTF-16, so its letters are not known",
                  AVERROR(EILSEQ));
  }
  if (is_whole == 0 || subtitle->pts == AV_NOPTS_VALUE) return std::nullopt;
  const auto time_of = [&](uint32_t milliseconds) {
    return subtitle->pts + microseconds(milliseconds, {1, 1000});
  };
  const uint32_t end = subtitle->end_display_time;
  return Cue{subtitle, time_of(subtitle->start_display_time),
             end == 0 || end == UINT32_MAX ? INT64_MAX : time_of(end), decoder_->width,
             decoder_->height};
}

std::optional<Cue> CueSource::next(int64_t time) {
  if (!cues_.empty()) return take_front(cues_);
  // A picture is large once it is decoded, so it waits for its time.
  while (!packets_.empty() && (is_text() || packets_.front()->pts == AV_NOPTS_VALUE ||
                               microseconds(packets_.front()->pts, packets_.front()->time_base) <=
                                   time + AV_TIME_BASE)) {
    try {
      if (std::optional<Cue> cue = decode(*take_front(packets_))) return cue;
    } catch (const AvError& error) {
      if (error.code() == AVERROR(EILSEQ)) throw;
      warn_("leaving out a damaged part of the subtitles");
    }
  }
  return std::nullopt;
}

}  // namespace gpuscale::cli

#include "read/demuxer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/interrupt.hpp"
#include "read/side_reader.hpp"

namespace gpuscale::cli {
namespace {

constexpr size_t kMostPacketsAhead = 512;

bool starts_as_jpeg(AVIOContext* file, std::string_view failure) {
  constexpr uint32_t kJpegStart = 0xffd8;
  constexpr uint32_t kJpegLsStart = 0xffd8fff7;
  const uint32_t start = avio_rb32(file);
  check(file->error, failure);
  check(static_cast<int>(avio_seek(file, 0, SEEK_SET)), failure);  // within the buffer, in a pipe
  return start >> 16 == kJpegStart && start != kJpegLsStart;
}

Demuxer::Kind kind_of(const AVFormatContext& file) {
  const std::string_view type = file.iformat->name;
  // The image2 demuxer goes by the extension when the content says nothing.
  if (type == "jpeg_pipe" ||
      (type == "image2" && file.streams[0]->codecpar->codec_id == AV_CODEC_ID_MJPEG)) {
    return Demuxer::Kind::kJpegFile;
  }
  return type == "image2" || type.ends_with("_pipe") ? Demuxer::Kind::kPicture
                                                     : Demuxer::Kind::kFilm;
}

bool has_parser(const AVStream& stream) {
  return Owned<AVCodecParserContext, av_parser_close>(av_parser_init(stream.codecpar->codec_id)) !=
         nullptr;
}

bool starts_as_mp2(const AVPacket& packet) {
  return packet.size > 1 && packet.data[0] == 0xff && (packet.data[1] & 0xe6) == 0xe4;
}

bool has_video(const AVFormatContext& file) {
  return std::ranges::any_of(std::span(file.streams, file.nb_streams), [](const AVStream* stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
  });
}

// What a file's header says of a stream, and probing spoils. It leaves the tags of the last frame
// that it saw, which an untagged start would inherit, and no size if that is over the limit.
void restore_stated(const AVCodecParameters& stated, AVCodecParameters& probed) {
  probed.color_range = stated.color_range;
  probed.color_space = stated.color_space;
  probed.color_primaries = stated.color_primaries;
  probed.color_trc = stated.color_trc;
  if (probed.width != 0) return;
  probed.width = stated.width;
  probed.height = stated.height;
}

// A photo may have more pictures after its own, so the name tells. Standard input has none.
bool is_motion_jpeg(const std::filesystem::path& path, const SourceFile& file, bool wants_film) {
  constexpr int64_t kHeadBytes = 64 << 10;
  if (av_match_ext(plain_name(path).c_str(), "mjpeg,mjpg") != 0) return true;
  return wants_film && path == "-" &&
         file.bytes_at(0, kHeadBytes).find("Exif") == std::string::npos;
}

// As a camera or `ffmpeg -f image2pipe` gives them, with no end in sight.
bool may_be_stream_of_pictures(const std::filesystem::path& path, SourceFile& file,
                               bool wants_film) {
  const std::string start = file.peek(2);
  const bool is_live = wants_film && is_pipe(path);
  return start == "\xff\xd8" ? is_live || av_match_ext(plain_name(path).c_str(), "mjpeg,mjpg") != 0
                             : is_live && start == "\x89P";
}

void label_with_codec(AVPacket& packet, AVCodecID codec) {
  packet.opaque_ref = allocated(av_buffer_alloc(sizeof codec));
  std::memcpy(packet.opaque_ref->data, &codec, sizeof codec);
}

}  // namespace

AVCodecID codec_of(const AVPacket& packet, const AVCodecParameters& at_start) {
  AVCodecID codec = at_start.codec_id;
  if (packet.opaque_ref != nullptr) std::memcpy(&codec, packet.opaque_ref->data, sizeof codec);
  return codec;
}

Demuxer::Demuxer(const std::filesystem::path& path, const std::string& name, const Options& options,
                 std::optional<int> programme, bool wants_film, DamageLog& damage)
    : failure_("cannot read " + name), damage_(damage), file_(path, failure_) {
  if (!may_be_stream_of_pictures(path, file_, wants_film))
    still_ = open_still(file_, name, options, damage);
  still_ ? open_as_still(path) : open_in_ffmpeg(path, PixelLimit(options), wants_film);
  streams_->choose(programme, name);
}

void Demuxer::open_as_still(const std::filesystem::path& path) {
  open(path, av_find_input_format("jpeg_pipe"));  // it reads nothing, and has one stream
  kind_ = Kind::kStill;
  ready_ = packets_for(still_->header(), *context_);
  has_ended_ = true;
  streams_ = std::make_unique<StreamMap>(*context_);
}

void Demuxer::open_in_ffmpeg(const std::filesystem::path& path, PixelLimit limit, bool wants_film) {
  // JPEG is not probed, because libavcodec would refuse some that the core decodes.
  const bool is_jpeg = starts_as_jpeg(file_.io(), failure_);
  const bool is_stream = is_jpeg && is_motion_jpeg(path, file_, wants_film);
  open(path, is_jpeg ? av_find_input_format(is_stream ? "mjpeg" : "jpeg_pipe") : nullptr);
  kind_ = kind_of(*context_);
  streams_ = std::make_unique<StreamMap>(*context_);
  // In a pipe only a parser finds a picture's end, and only probing starts that.
  const bool is_piped_picture = kind_ == Kind::kPicture && file_.io()->seekable == 0;
  is_one_packet_ =
      kind_ == Kind::kJpegFile || (is_piped_picture && !has_parser(*context_->streams[0]));
  if (!is_jpeg && !is_one_packet_ && (kind_ == Kind::kFilm || is_piped_picture)) probe(limit);
}

void Demuxer::open(const std::filesystem::path& path, const AVInputFormat* demuxer) {
  context_ = open_demuxer(file_.io(), path, demuxer, &damage_, failure_);
  if (is_type(*context_, "hls,dash"))
    throw AvError(failure_ + ": it is a playlist, and only the files that are named are opened");
  damage_.take_latest_placed();  // the header may lie after the last frame
  if (is_type(*context_, "mpegts")) file_.keep_latest(kBytesForLastPackets);
}

// Probing decodes, and its decoders can be given a limit only for the streams that are known.
void Demuxer::probe(PixelLimit limit) {
  const bool needs_limit = limit.for_libavcodec() < INT_MAX / 8;  // libavcodec has its own there
  while (needs_limit && (context_->ctx_flags & AVFMTCTX_NOHEADER) != 0 && !has_video(*context_) &&
         read_one_ahead()) {
  }
  // An animation's header has all that is needed, and a tiny file may ask for a huge canvas.
  if (is_type(*context_, kAnimations)) context_->codec_whitelist = av_strdup("none");

  // It would apply the tables at the file's end to its start.
  context_->skip_estimate_duration_from_pts = 1;
  std::vector<Parameters> stated;
  for (const AVStream* stream : std::span(context_->streams, context_->nb_streams))
    stated.push_back(copy_of(*stream->codecpar));

  std::vector<AVDictionary*> options(context_->nb_streams);
  for (AVDictionary*& each : options)
    av_dict_set_int(&each, "max_pixels", limit.for_libavcodec(), 0);
  const int result = avformat_find_stream_info(context_.get(), options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
  check(result, failure_);
  for (size_t stream = 0; stream < context_->nb_streams; ++stream) {
    if (stream == stated.size()) stated.emplace_back(allocated(avcodec_parameters_alloc()));
    restore_stated(*stated[stream], *context_->streams[stream]->codecpar);
  }
  if (is_type(*context_, "mov")) learn_mpeg_layers();
}

// MP4's header calls every layer of MPEG's sound MP3, and probing may end too soon to correct that.
void Demuxer::learn_mpeg_layers() {
  for (const AVStream* stream : std::span(context_->streams, context_->nb_streams)) {
    for (size_t index = 0; stream->codecpar->codec_id == AV_CODEC_ID_MP3; ++index) {
      if (index == read_ahead_.size() && !read_one_ahead()) return;
      if (read_ahead_[index]->stream_index != stream->index) continue;
      if (starts_as_mp2(*read_ahead_[index])) stream->codecpar->codec_id = AV_CODEC_ID_MP2;
      break;
    }
  }
}

bool Demuxer::read_one_ahead() {
  Packet packet = make_packet();
  if (read_ahead_.size() == kMostPacketsAhead || av_read_frame(context_.get(), packet.get()) < 0)
    return false;
  read_ahead_.push_back(std::move(packet));
  return true;
}

Packet Demuxer::read() {
  while (ready_.empty() && demux()) {
  }
  return ready_.empty() ? nullptr : take_front(ready_);
}

const AVPacket* Demuxer::peek_video(int skipped) {
  for (size_t index = 0; index < kMostPacketsAhead; ++index) {
    while (index == ready_.size() && demux()) {
    }
    if (index == ready_.size()) break;
    if (ready_[index]->stream_index == streams_->video() && skipped-- == 0)
      return ready_[index].get();
  }
  return nullptr;
}

void Demuxer::forget_packets() {
  read_ahead_.clear();
  latest_video_.reset();
  repair_ = {};
  sound_timer_ = {};
  ready_.clear();
  has_ended_ = false;
  shortfall_.clear();
}

// False if it had ended already.
bool Demuxer::demux() {
  if (has_ended_) return false;
  if (is_one_packet_) {
    ready_.push_back(read_whole_file());
    return has_ended_ = true;
  }
  Packet packet;
  if (const int result = read_raw(packet); result < 0) {
    end(result);
  } else {
    route(std::move(packet));
  }
  while (Packet mended = repair_.pop()) ready_.push_back(std::move(mended));
  return true;
}

// Past the demuxer, whose parser would walk every byte to look for more pictures.
Packet Demuxer::read_whole_file() {
  constexpr int64_t kSmallestStep = 1 << 16;
  constexpr int64_t kLargestStep = 1 << 30;
  AVIOContext* file = file_.io();
  Packet packet = make_packet();
  const int64_t size = avio_size(file);  // not known in a pipe
  while ((size <= 0 || packet->size < size) && avio_feof(file) == 0) {
    const int64_t step =
        std::clamp<int64_t>(size > 0 ? size : packet->size / 4, kSmallestStep, kLargestStep);
    const int result = av_append_packet(file, packet.get(), static_cast<int>(step));
    check(result == AVERROR_EOF ? 0 : result, failure_);
  }
  check(file->error, failure_);
  packet->time_base = context_->streams[0]->time_base;
  return packet;
}

int Demuxer::read_raw(Packet& packet) {
  if (!read_ahead_.empty()) {
    packet = take_front(read_ahead_);
    return 0;
  }
  packet = make_packet();
  int result = av_read_frame(context_.get(), packet.get());
  // A transport stream's demuxer gives up at times in a long stretch of noise.
  for (int64_t tried = -1; result == AVERROR(EAGAIN) && avio_tell(file_.io()) > tried;) {
    tried = avio_tell(file_.io());
    truncation_.lose_sync(tried);
    result = av_read_frame(context_.get(), packet.get());
  }
  return result;
}

void Demuxer::route(Packet packet) {
  const AVStream& stream = *context_->streams[packet->stream_index];
  // A broadcast's table does not tell MP2 from MP3, nor does MP4, and the parser is a packet late.
  if (stream.codecpar->codec_id == AV_CODEC_ID_MP3 &&
      (is_broadcast(*context_) || is_type(*context_, "mov")) && starts_as_mp2(*packet))
    stream.codecpar->codec_id = AV_CODEC_ID_MP2;
  const std::optional<int> track = streams_->track_of(*packet);
  const bool is_video = track == streams_->video();
  packet->time_base = stream.time_base;
  truncation_.watch(*packet, *stream.codecpar, is_video);
  if (!track) return;
  if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO && is_broadcast(*context_))
    sound_timer_.complete(*packet, *stream.codecpar);
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0)
    damage_.note_at(avio_tell(file_.io()), "a packet is cut or corrupt");

  const auto pass_on = [&](Packet passed, AVCodecID codec) {
    passed->stream_index = *track;
    if (is_video && codec != streams_->track(*track).parameters->codec_id)
      label_with_codec(*passed, codec);
    repair_.push(std::move(passed), stream.codecpar->codec_type);
  };
  if (is_video && is_type(*context_, "mpegts")) {
    const Packet latest = std::exchange(latest_video_, copy_of(*packet));
    const AVCodecID codec = std::exchange(latest_codec_, stream.codecpar->codec_id);
    if (latest && latest->stream_index != stream.index) {
      const AVStream& ended = *context_->streams[latest->stream_index];
      for (Packet& last : last_packets_of(ended, *latest, file_, packet->pos))
        pass_on(std::move(last), codec);
    }
  }
  // No frame of a broadcast is decoded so long before it is shown.
  constexpr int64_t kLongestDelay = int64_t{10} * AV_TIME_BASE;
  if (is_broadcast(*context_) && packet->pts != AV_NOPTS_VALUE && packet->dts != AV_NOPTS_VALUE &&
      std::abs(microseconds(packet->pts - packet->dts, packet->time_base)) > kLongestDelay) {
    packet->pts = AV_NOPTS_VALUE;
  }
  pass_on(std::move(packet), stream.codecpar->codec_id);
}

void Demuxer::end(int result) {
  check(file_.io()->error, failure_);  // some demuxers report a failed read as the end
  if (result != AVERROR_EOF && result != AVERROR_INVALIDDATA && result != AVERROR(EIO))
    check(result, failure_);
  has_ended_ = true;
  repair_.finish();
  if (LiveRecording::is_stopped()) return;
  const FileEnds ends = file_.ends();
  const char* type = context_->iformat->name;
  ends_oddly_ = has_odd_end(type, ends.tail);
  shortfall_ = find_shortfall(type, ends);
  // A picture's demuxer takes the end of a pipe for an error.
  if (!shortfall_.empty() || kind_ == Kind::kPicture) return;
  shortfall_ = result != AVERROR_EOF
                   ? "what follows cannot be read"
                   : truncation_.find(*context_, streams_->stream_of(streams_->video()),
                                      damage_.take_latest_placed(), ends_oddly_);
}

}  // namespace gpuscale::cli

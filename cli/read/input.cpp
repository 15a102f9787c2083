#include "read/input.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
#include <libavutil/intreadwrite.h>
}

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

namespace gpuscale::cli {
namespace {

// Profile 5, and its counterpart in AV1, have a base layer that is compatible with nothing.
bool is_dolby_vision_ipt(const AVCodecParameters& stream) {
  const AVPacketSideData* side_data = av_packet_side_data_get(
      stream.coded_side_data, stream.nb_coded_side_data, AV_PKT_DATA_DOVI_CONF);
  if (side_data == nullptr) return false;
  const auto& record = *reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(side_data->data);
  return record.dv_profile == 5 ||
         (record.dv_profile == 10 && record.dv_bl_signal_compatibility_id == 0);
}

// Matroska's pixel crop, or the clean aperture of MP4 and AVIF.
void add_container_crop(const AVCodecParameters& stream, AVFrame& frame) {
  const AVPacketSideData* side_data = av_packet_side_data_get(
      stream.coded_side_data, stream.nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
  if (side_data == nullptr) return;
  const size_t top = frame.crop_top + AV_RL32(side_data->data);
  const size_t bottom = frame.crop_bottom + AV_RL32(side_data->data + 4);
  const size_t left = frame.crop_left + AV_RL32(side_data->data + 8);
  const size_t right = frame.crop_right + AV_RL32(side_data->data + 12);
  const bool leaves_picture =
      std::cmp_less(top + bottom, frame.height) && std::cmp_less(left + right, frame.width);
  if (!leaves_picture) return;
  frame.crop_top = top;
  frame.crop_bottom = bottom;
  frame.crop_left = left;
  frame.crop_right = right;
}

bool has_separate_alpha(const AVStream& stream) {
  const AVCodecID codec = stream.codecpar->codec_id;
  const AVDictionaryEntry* mode = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  return (codec == AV_CODEC_ID_VP8 || codec == AV_CODEC_ID_VP9) && mode != nullptr &&
         std::string_view(mode->value) == "1";
}

bool starts_as_jpeg(AVIOContext* file, std::string_view failure) {
  constexpr uint32_t kJpegStart = 0xffd8;
  constexpr uint32_t kJpegLsStart = 0xffd8fff7;
  const uint32_t start = avio_rb32(file);
  check(file->error, failure);
  check(static_cast<int>(avio_seek(file, 0, SEEK_SET)), failure);  // within the buffer, in a pipe
  return start >> 16 == kJpegStart && start != kJpegLsStart;
}

// The image2 demuxer goes by the extension when the content says nothing.
bool is_named_as_jpeg(const AVFormatContext& context) {
  return std::string_view(context.iformat->name) == "image2" &&
         context.streams[0]->codecpar->codec_id == AV_CODEC_ID_MJPEG;
}

// FFmpeg would render a text file as a video of a terminal.
constexpr std::array kTextCodecs = {AV_CODEC_ID_ANSI, AV_CODEC_ID_BINTEXT, AV_CODEC_ID_XBIN,
                                    AV_CODEC_ID_IDF};

AVRational frame_rate_of(AVFormatContext* context, AVStream* stream) {
  constexpr AVRational kWhenUnknown = {25, 1};
  const AVRational rate = av_guess_frame_rate(context, stream, nullptr);
  return rate.num > 0 && rate.den > 0 ? rate : kWhenUnknown;
}

void add_missing_hdr_metadata(AVFrame& to, const AVFrame& from) {
  for (const AVFrameSideDataType type :
       {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL}) {
    const AVFrameSideData* levels = av_frame_get_side_data(&from, type);
    if (levels == nullptr || av_frame_get_side_data(&to, type) != nullptr) continue;
    check(av_frame_side_data_clone(&to.side_data, &to.nb_side_data, levels, 0),
          "cannot copy the HDR metadata");
  }
}

}  // namespace

// Only the name tells a raw stream from a photo that has more pictures after its own. Neither is
// probed, because libavcodec would refuse some that the core decodes.
Input::Input(const std::filesystem::path& path, Options options, Excerpt excerpt)
    : name_(path == "-" ? "standard input" : path.string()),
      failure_("cannot read " + name_),
      options_(std::move(options)),
      excerpt_(excerpt),
      file_(open_file(path, AVIO_FLAG_READ, failure_)) {
  if (starts_as_jpeg(file_.get(), failure_)) {
    is_jpeg_file_ = av_match_ext(plain_name(path).c_str(), "mjpeg,mjpg") == 0;
    open(path, av_find_input_format(is_jpeg_file_ ? "jpeg_pipe" : "mjpeg"));
  } else {
    open(path, nullptr);
    is_jpeg_file_ = is_named_as_jpeg(*context_);
    if (!is_jpeg_file_) check(avformat_find_stream_info(context_.get(), nullptr), failure_);
  }

  AVStream& stream = find_video();
  video_ = {stream.index,
            copy_of(*stream.codecpar),
            stream.time_base,
            frame_rate_of(context_.get(), &stream),
            stream.sample_aspect_ratio,
            has_separate_alpha(stream)};
  timeline_ = std::make_unique<Timeline>(*context_, stream, video_.frame_rate, excerpt);
  video_.length = timeline_->length();
  if (is_jpeg_file_) {
    load_jpeg_file();
  } else {
    starts_midway_ = timeline_->seek_to_start(failure_);
    if (excerpt.start == 0 || file_->seekable == 0) return;
    // A search lands in the middle of packets.
    damage_.take();
    damage_.take_latest_placed();
  }
}

void Input::open(const std::filesystem::path& path, const AVInputFormat* demuxer) {
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = file_.get();
  context->opaque = &damage_;
  // A playlist would have other files and addresses opened.
  context->protocol_whitelist = av_strdup("none");
  check(avformat_open_input(&context, plain_name(path).c_str(), demuxer, nullptr), failure_);
  context_.reset(context);
  damage_.take_latest_placed();  // the header may lie after the last frame
}

AVStream& Input::find_video() {
  // Each tile is a stream, and one alone would pass for the picture.
  for (const AVStreamGroup* group :
       std::span(context_->stream_groups, context_->nb_stream_groups)) {
    if (group->type == AV_STREAM_GROUP_PARAMS_TILE_GRID) {
      throw AvError(failure_ + ": a HEIF or AVIF picture in tiles is not supported");
    }
  }
  const int index = av_find_best_stream(context_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0 ||
      std::ranges::count(kTextCodecs, context_->streams[index]->codecpar->codec_id) != 0) {
    throw AvError(name_ + " holds no video and no picture");
  }
  return *context_->streams[index];
}

// Reads the file as one packet, past the demuxer, whose parser would walk every byte to look for
// more pictures.
void Input::load_jpeg_file() {
  constexpr int64_t kSmallestStep = 1 << 16;
  constexpr int64_t kLargestStep = 1 << 30;
  jpeg_file_ = make_packet();
  const int64_t size = avio_size(file_.get());  // not known in a pipe
  while ((size <= 0 || jpeg_file_->size < size) && avio_feof(file_.get()) == 0) {
    const int64_t step =
        std::clamp<int64_t>(size > 0 ? size : jpeg_file_->size / 4, kSmallestStep, kLargestStep);
    const int result = av_append_packet(file_.get(), jpeg_file_.get(), static_cast<int>(step));
    check(result == AVERROR_EOF ? 0 : result, failure_);
  }
  check(file_->error, failure_);
  jpeg_file_->time_base = video_.time_base;

  try {
    const gpuscale_jpeg_info info =
        read_jpeg_header({jpeg_file_->data, static_cast<size_t>(jpeg_file_->size)}, options_);
    video_.parameters->width = info.width;
    video_.parameters->height = info.height;
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw AvError(failure_ + ": " + error.what());
  }
}

Packet Input::read() {
  if (is_jpeg_file_) return std::move(jpeg_file_);
  while (!timeline_->has_ended()) {
    Packet packet = demux();
    if (!packet || timeline_->place(*packet)) return packet;
  }
  return nullptr;
}

void Input::complete_tags(AVFrame& frame) {
  const AVRational aspect = video_.pixel_aspect;
  if (aspect.num > 0 && aspect.den > 0) frame.sample_aspect_ratio = aspect;
  if (is_dolby_vision_ipt(*video_.parameters)) frame.colorspace = AVCOL_SPC_IPT_C2;
  add_container_crop(*video_.parameters, frame);

  // HDR's static metadata may be given only once, at the start. A decoder forgets it at a later
  // keyframe, and one that joins later never sees it, so tone mapping would change there.
  AVFrame& first = *first_hdr_metadata_;
  std::call_once(first_frame_seen_, [&] {
    first.color_trc = frame.color_trc;
    add_missing_hdr_metadata(first, frame);
  });
  if (frame.color_trc == first.color_trc) add_missing_hdr_metadata(frame, first);
}

void Input::end_early(const std::string& cause) {
  if (is_lenient(options_)) return damage_.note(cause);
  throw AvError(name_ + " is cut short", cause + "; --lenient keeps what there is",
                AVERROR_INVALIDDATA);
}

Packet Input::demux() {
  Packet packet = make_packet();
  int result = av_read_frame(context_.get(), packet.get());
  // A transport stream's demuxer gives up at times in a long stretch of noise.
  for (int64_t tried = -1; result == AVERROR(EAGAIN) && avio_tell(file_.get()) > tried;) {
    tried = avio_tell(file_.get());
    truncation_.lose_sync(tried);
    result = av_read_frame(context_.get(), packet.get());
  }
  if (result == AVERROR_EOF || result == AVERROR_INVALIDDATA) {
    check(file_->error, failure_);  // some demuxers report a failed read as the end
    const std::string cause = result == AVERROR_EOF ? truncation_.find(*context_, video_.index,
                                                                       damage_.take_latest_placed())
                                                    : "what follows cannot be read";
    if (!cause.empty()) end_early(cause);
    return nullptr;
  }
  check(result, failure_);
  const AVStream& stream = *context_->streams[packet->stream_index];
  if (stream.index == video_.index) truncation_.watch(*packet);
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0) {
    damage_.note_at(avio_tell(file_.get()), "a packet is cut or corrupt");
  }
  packet->time_base = stream.time_base;
  return packet;
}

}  // namespace gpuscale::cli

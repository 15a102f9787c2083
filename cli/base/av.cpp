#include "base/av.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "base/damage_log.hpp"

namespace gpuscale::cli {
namespace {

thread_local std::string logged_cause;

void note_damage(void* context, std::string_view fault) {
  const AVClass* type = *static_cast<const AVClass**>(context);
  if (type == avformat_get_class()) {
    const auto* file = static_cast<AVFormatContext*>(context);
    if (file->opaque == nullptr) return;
    static_cast<DamageLog*>(file->opaque)->note_at(avio_tell(file->pb), fault);
  } else if (type == avcodec_get_class()) {
    const auto* codec = static_cast<AVCodecContext*>(context);
    if (codec->opaque != nullptr) static_cast<DamageLog*>(codec->opaque)->note(fault);
  }
}

// NVENC gives its reason as a warning, and then an error that names none.
bool is_from_nvenc(void* context) {
  if (context == nullptr || *static_cast<const AVClass**>(context) != avcodec_get_class())
    return false;
  const AVCodec* codec = static_cast<AVCodecContext*>(context)->codec;
  return codec != nullptr && is_nvenc(*codec);
}

void keep_first_error(void* context, int level, const char* format, va_list arguments) {
  constexpr int kLevelWithoutColor = 0xff;
  level &= kLevelWithoutColor;
  if (level > AV_LOG_WARNING || (level > AV_LOG_ERROR && !is_from_nvenc(context))) return;
  std::array<char, 1024> text{};
  if (std::vsnprintf(text.data(), text.size(), format, arguments) < 0) return;
  const std::string_view lines = text.data();
  const std::string_view line = lines.substr(0, lines.find('\n'));
  if (logged_cause.empty()) logged_cause = line;
  // H.264 says so of a sound stream that starts with an open GOP.
  const bool is_harmless = line.starts_with("mmco: unref short failure");
  if (context != nullptr && !is_harmless) note_damage(context, line);
}

}  // namespace

void capture_av_log() { av_log_set_callback(keep_first_error); }

void forget_logged_cause() { logged_cause.clear(); }

int check(int result, std::string_view failure) {
  std::string cause = std::exchange(logged_cause, {});
  if (result >= 0) return result;
  if (cause.empty() && result == AVERROR_PATCHWELCOME)
    cause = "it uses a feature that is not supported";
  if (cause.empty()) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    cause = av_make_error_string(text.data(), text.size(), result);
  }
  throw AvError(failure, cause, result);
}

Frame make_frame() { return Frame(allocated(av_frame_alloc())); }

Frame make_frame(AVPixelFormat format, int width, int height) {
  Frame frame = make_frame();
  frame->format = format;
  frame->width = width;
  frame->height = height;
  check(av_frame_get_buffer(frame.get(), 0), "cannot allocate a picture");
  return frame;
}

Frame make_silence(AVSampleFormat format, const AVChannelLayout& layout, int rate, int samples) {
  constexpr std::string_view kFailure = "cannot make silence";
  Frame frame = make_frame();
  frame->format = format;
  frame->sample_rate = rate;
  frame->nb_samples = samples;
  check(av_channel_layout_copy(&frame->ch_layout, &layout), kFailure);
  check(av_frame_get_buffer(frame.get(), 0), kFailure);
  av_samples_set_silence(frame->extended_data, 0, samples, layout.nb_channels, format);
  return frame;
}

Packet make_packet() { return Packet(allocated(av_packet_alloc())); }

Frame copy_of(const AVFrame& frame) { return Frame(allocated(av_frame_clone(&frame))); }

Packet copy_of(const AVPacket& packet) { return Packet(allocated(av_packet_clone(&packet))); }

std::string_view side_data_of(const AVFrame& frame, AVFrameSideDataType type) {
  const AVFrameSideData* found = av_frame_get_side_data(&frame, type);
  return found != nullptr
             ? std::string_view(reinterpret_cast<const char*>(found->data), found->size)
             : "";
}

void set_side_data(AVFrame& frame, AVFrameSideDataType type, std::string_view bytes) {
  av_frame_remove_side_data(&frame, type);
  std::ranges::copy(bytes, allocated(av_frame_new_side_data(&frame, type, bytes.size()))->data);
}

Parameters copy_of(const AVCodecParameters& parameters) {
  Parameters copy(allocated(avcodec_parameters_alloc()));
  check(avcodec_parameters_copy(copy.get(), &parameters), "cannot describe a stream");
  return copy;
}

Dictionary copy_of(const AVDictionary* entries) {
  AVDictionary* filled = nullptr;
  const int result = av_dict_copy(&filled, entries, 0);
  Dictionary copy(filled);
  check(result, "cannot copy the metadata");
  return copy;
}

void shift_times(AVPacket& packet, int64_t shift) {
  if (packet.pts != AV_NOPTS_VALUE) packet.pts += shift;
  if (packet.dts != AV_NOPTS_VALUE) packet.dts += shift;
}

bool is_type(const AVFormatContext& file, const char* demuxers) {
  return av_match_list(file.iformat->name, demuxers, ',') > 0;  // a demuxer may have several names
}

CodecContext make_decoder_context(const AVCodec& codec, const AVCodecParameters& stream,
                                  AVRational time_base) {
  CodecContext context(allocated(avcodec_alloc_context3(&codec)));
  check(avcodec_parameters_to_context(context.get(), &stream), "cannot describe a stream");
  context->pkt_timebase = time_base;
  return context;
}

Frame receive_frame(AVCodecContext& decoder, std::string_view failure) {
  Frame frame = make_frame();
  const int result = avcodec_receive_frame(&decoder, frame.get());
  if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return nullptr;
  check(result, failure);
  if (frame->pts == AV_NOPTS_VALUE) frame->pts = frame->best_effort_timestamp;
  frame->time_base = decoder.pkt_timebase;
  return frame;
}

Packet receive_packet(AVCodecContext& encoder, std::string_view failure) {
  Packet packet = make_packet();
  const int result = avcodec_receive_packet(&encoder, packet.get());
  if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return nullptr;
  check(result, failure);
  packet->time_base = encoder.time_base;
  return packet;
}

File open_file(const std::filesystem::path& path, int flags, std::string_view failure) {
  AVIOContext* file = nullptr;
  const std::string url = path == "-" ? "pipe:" : "file:" + path.string();
  check(avio_open(&file, url.c_str(), flags), failure);
  return File(file);
}

Demuxing open_demuxer(AVIOContext* file, const std::filesystem::path& path,
                      const AVInputFormat* type, void* opaque, std::string_view failure) {
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->pb = file;
  context->opaque = opaque;
  context->protocol_whitelist = av_strdup("none");
  check(avformat_open_input(&context, plain_name(path).c_str(), type, nullptr), failure);
  return Demuxing(context);
}

void write_bytes(AVIOContext* file, std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t count = std::min<size_t>(bytes.size(), INT_MAX);
    avio_write(file, reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(count));
    bytes.remove_prefix(count);
  }
}

void free_custom_file(AVIOContext* file) {
  av_free(file->buffer);
  avio_context_free(&file);
}

CustomFile make_custom_file(int buffer_bytes, void* opaque, int (*read)(void*, uint8_t*, int),
                            int64_t (*seek)(void*, int64_t, int)) {
  auto* buffer = static_cast<uint8_t*>(allocated(av_malloc(buffer_bytes)));
  CustomFile file(avio_alloc_context(buffer, buffer_bytes, 0, opaque, read, nullptr, seek));
  if (file) return file;
  av_free(buffer);
  throw std::bad_alloc();
}

std::string plain_name(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  return extension.find_first_of("%*?{:") == std::string::npos ? "file" + extension : "file";
}

std::string describe(int width, int height, AVPixelFormat format) {
  return std::to_string(width) + 'x' + std::to_string(height) + ' ' + av_get_pix_fmt_name(format);
}

}  // namespace gpuscale::cli

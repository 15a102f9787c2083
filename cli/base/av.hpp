// FFmpeg's libraries, with owning pointers and exceptions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

#include "ffmpeg/frames.h"
}

#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpuscale::cli {

// Most of FFmpeg's destructors take the pointer's address, and a few the pointer.
template <class Object, auto kFree>
struct Free {
  void operator()(Object* object) const {
    if constexpr (std::is_invocable_v<decltype(kFree), Object*>) {
      kFree(object);
    } else {
      kFree(&object);
    }
  }
};

template <class Object, auto kFree>
using Owned = std::unique_ptr<Object, Free<Object, kFree>>;

using BufferRef = Owned<AVBufferRef, av_buffer_unref>;
using CodecContext = Owned<AVCodecContext, avcodec_free_context>;
using Demuxing = Owned<AVFormatContext, avformat_close_input>;
using Dictionary = Owned<AVDictionary, av_dict_free>;
using File = Owned<AVIOContext, avio_closep>;
using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;
using Parameters = Owned<AVCodecParameters, avcodec_parameters_free>;

void free_custom_file(AVIOContext* file);
using CustomFile = Owned<AVIOContext, free_custom_file>;

using FrameSink = std::function<void(Frame)>;

// Tells the user of a loss that does not stop the work.
using Warn = std::function<void(const std::string&)>;

class AvError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  AvError(std::string_view failure, const std::string& cause, int code)
      : std::runtime_error(std::string(failure) + ": " + cause), cause_(cause), code_(code) {}

  // check() sets the cause and the code, which is an AVERROR.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] int code() const { return code_; }

 private:
  std::string cause_;
  int code_ = 0;
};

// Silences FFmpeg's log. The first error that a failing call logs becomes the cause in check().
// A demuxer or a decoder may have a DamageLog as its `opaque`, which then gets its errors.
void capture_av_log();

// Keeps the log of a failure that is not passed to check() from becoming the next one's cause.
void forget_logged_cause();

// Passes on a result that is not an AVERROR, and otherwise throws "`failure`: cause".
int check(int result, std::string_view failure);

template <class Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

Frame make_frame();
Frame make_frame(AVPixelFormat format, int width, int height);
Frame make_silence(AVSampleFormat format, const AVChannelLayout& layout, int rate, int samples);
Packet make_packet();

// A frame and a packet share their data with the copy.
Frame copy_of(const AVFrame& frame);
Packet copy_of(const AVPacket& packet);
Parameters copy_of(const AVCodecParameters& parameters);
Dictionary copy_of(const AVDictionary* entries);

// Empty if there is none.
std::string_view side_data_of(const AVFrame& frame, AVFrameSideDataType type);

// In place of any that is there.
void set_side_data(AVFrame& frame, AVFrameSideDataType type, std::string_view bytes);

template <class Item>
Item take_front(std::deque<Item>& queue) {
  Item item = std::move(queue.front());
  queue.pop_front();
  return item;
}

inline std::string_view as_text(const uint8_t* bytes, int size) {
  return {reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)};
}

inline std::string_view as_text(const AVPacket& packet) {
  return as_text(packet.data, packet.size);
}

// With what it takes to keep it.
inline size_t memory_of(const AVPacket& packet) {
  constexpr size_t kBookkeeping = 512;
  return packet.size + kBookkeeping;
}

inline int64_t microseconds(int64_t time, AVRational time_base) {
  return av_rescale_q(time, time_base, AV_TIME_BASE_Q);
}

// A time that is unknown stays so.
void shift_times(AVPacket& packet, int64_t shift);

inline bool is_interlaced(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
}

inline bool is_top_field_first(const AVFrame& frame) {
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
}

// `demuxers` are names with commas between.
bool is_type(const AVFormatContext& file, const char* demuxers);

// A broadcast has no index, may have been joined from parts, and may start between keyframes.
inline bool is_broadcast(const AVFormatContext& file) {
  return (file.iformat->flags & AVFMT_TS_DISCONT) != 0;
}

inline bool is_nvenc(const AVCodec& encoder) {
  return std::string_view(encoder.name).ends_with("_nvenc");
}

// A context for the stream, which is not yet open.
CodecContext make_decoder_context(const AVCodec& codec, const AVCodecParameters& stream,
                                  AVRational time_base);

// Null if the codec needs more input first, or has ended. The time_base is set.
Frame receive_frame(AVCodecContext& decoder, std::string_view failure);
Packet receive_packet(AVCodecContext& encoder, std::string_view failure);

// What an encoder lists for `config`; empty if it takes anything.
template <class Value>
std::span<const Value> supported(const AVCodec& encoder, AVCodecConfig config) {
  const void* list = nullptr;
  int count = 0;
  check(avcodec_get_supported_config(nullptr, &encoder, config, 0, &list, &count),
        "cannot list what the encoder takes");
  return {static_cast<const Value*>(list), static_cast<size_t>(count)};
}

// The path is only a name: never a URL, and never a pattern. "-" is standard input or output.
File open_file(const std::filesystem::path& path, int flags, std::string_view failure);

// For a file that is open. It opens no other file and no address, as a playlist would have it.
// `type` is null to go by the content, and `opaque` is null or a DamageLog.
Demuxing open_demuxer(AVIOContext* file, const std::filesystem::path& path,
                      const AVInputFormat* type, void* opaque, std::string_view failure);

void write_bytes(AVIOContext* file, std::string_view bytes);

// For reading through callbacks. Without `seek` it is like a pipe.
CustomFile make_custom_file(int buffer_bytes, void* opaque, int (*read)(void*, uint8_t*, int),
                            int64_t (*seek)(void*, int64_t, int));

// A name with only the path's extension, for FFmpeg to guess a type from. It would take a % or a *
// in the real name for a sequence of pictures.
std::string plain_name(const std::filesystem::path& path);

// "1920x1080 yuv420p"
std::string describe(int width, int height, AVPixelFormat format);

}  // namespace gpuscale::cli

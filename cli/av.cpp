#include "av.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

#include "damage_log.hpp"

namespace gpuscale::cli {
namespace {

thread_local std::string logged_cause;

DamageLog* damage_log_of(void* context) {
  if (context == nullptr) return nullptr;
  const AVClass* type = *static_cast<const AVClass**>(context);
  if (type == avformat_get_class()) {
    return static_cast<DamageLog*>(static_cast<AVFormatContext*>(context)->opaque);
  }
  if (type != avcodec_get_class()) return nullptr;
  // With NVDEC, an error may only be its refusal of a sound stream.
  const auto* codec = static_cast<AVCodecContext*>(context);
  return codec->hw_device_ctx == nullptr ? static_cast<DamageLog*>(codec->opaque) : nullptr;
}

void keep_first_error(void* context, int level, const char* format, va_list arguments) {
  constexpr int kLevelWithoutColor = 0xff;
  if ((level & kLevelWithoutColor) > AV_LOG_ERROR) return;
  std::array<char, 1024> text{};
  if (std::vsnprintf(text.data(), text.size(), format, arguments) < 0) return;
  const std::string_view lines = text.data();
  const std::string_view line = lines.substr(0, lines.find('\n'));
  if (logged_cause.empty()) logged_cause = line;
  if (DamageLog* damage = damage_log_of(context)) damage->note(line);
}

}  // namespace

void capture_av_log() { av_log_set_callback(keep_first_error); }

int check(int result, std::string_view failure) {
  std::string cause = std::exchange(logged_cause, {});
  if (result >= 0) return result;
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

Packet make_packet() { return Packet(allocated(av_packet_alloc())); }

File open_file(const std::filesystem::path& path, int flags, std::string_view failure) {
  AVIOContext* file = nullptr;
  check(avio_open(&file, ("file:" + path.string()).c_str(), flags), failure);
  return File(file);
}

std::string plain_name(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  return extension.find_first_of("%*?{:") == std::string::npos ? "file" + extension : "file";
}

std::string describe(int width, int height, AVPixelFormat format) {
  return std::to_string(width) + 'x' + std::to_string(height) + ' ' + av_get_pix_fmt_name(format);
}

}  // namespace gpuscale::cli

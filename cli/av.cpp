#include "av.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

namespace gpuscale::cli {
namespace {

thread_local std::string logged_cause;

void keep_first_error(void* /*context*/, int level, const char* format, va_list arguments) {
  constexpr int kLevelWithoutColor = 0xff;
  if ((level & kLevelWithoutColor) > AV_LOG_ERROR || !logged_cause.empty()) return;
  std::array<char, 1024> text{};
  if (std::vsnprintf(text.data(), text.size(), format, arguments) < 0) return;
  const std::string_view lines = text.data();
  logged_cause = lines.substr(0, lines.find('\n'));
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

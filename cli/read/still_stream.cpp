#include "read/still_stream.hpp"

#include <algorithm>

namespace gpuscale::cli {
namespace {

// One whose header is bad is left to the core to explain.
bool is_cmyk_jpeg(SourceFile& file, const Options& options) {
  constexpr int64_t kUsualHeader = 64 << 10;
  constexpr int64_t kLongestHeader = 64 << 20;  // a printer's profile alone may have megabytes
  for (int64_t count = kUsualHeader; count <= kLongestHeader; count *= 32) {
    const std::string head = file.peek(count);
    auto info = sized<gpuscale_jpeg_info>();
    const gpuscale_status status =
        gpuscale_jpeg_read_header(head.data(), head.size(), options.get(), &info);
    if (status == GPUSCALE_OK)
      return info.color == GPUSCALE_JPEG_CMYK || info.color == GPUSCALE_JPEG_YCCK;
    if (status != GPUSCALE_ERROR_DAMAGED || std::ssize(head) < count) break;
  }
  return false;
}

}  // namespace

std::unique_ptr<StillReader> open_still(SourceFile& file, const std::string& name,
                                        const Options& options, DamageLog& damage) {
  const std::string start = file.peek(kStillSignatureBytes);
  OpenStill open = find_still_reader(start);
  if (start.starts_with("\xff\xd8") && word_of(options, "profile") != "ignore" &&
      is_cmyk_jpeg(file, options))
    open = open_cmyk_jpeg;
  if (open == nullptr) return nullptr;
  const bool is_lenient = cli::is_lenient(options);
  return open({file.as_still(), name, is_lenient,
               [name, is_lenient, &damage](const std::string& cause) {
                 report_cut(name, cause, is_lenient, damage);
               },
               [&damage](const std::string& fault) { damage.note(fault); }});
}

std::deque<Packet> packets_for(const StillHeader& header, AVFormatContext& context) {
  constexpr int64_t kDelayOfAPage = 40;
  constexpr int64_t kDelayForNone = 100;  // as in browsers
  AVStream& stream = *context.streams[0];
  stream.codecpar->codec_id = AV_CODEC_ID_WRAPPED_AVFRAME;
  stream.codecpar->width = header.width;
  stream.codecpar->height = header.height;
  stream.codecpar->format = header.layout;
  stream.time_base = {1, 1000};

  std::deque<Packet> packets;
  int64_t time = 0;
  for (const int64_t delay :
       header.delays.empty() ? std::vector(header.pages, kDelayOfAPage) : header.delays) {
    AVPacket& packet = *packets.emplace_back(make_packet());
    packet.pts = packet.dts = time;
    packet.duration = delay > 0 ? std::min<int64_t>(delay, INT32_MAX) : kDelayForNone;
    packet.time_base = stream.time_base;
    time += packet.duration;
  }
  packets.front()->flags = AV_PKT_FLAG_KEY;
  stream.avg_frame_rate = stream.r_frame_rate =
      av_div_q({1000, 1}, {static_cast<int>(packets.front()->duration), 1});
  stream.start_time = context.start_time = AV_NOPTS_VALUE;  // so nothing searches in it
  context.duration = microseconds(time, stream.time_base);
  return packets;
}

void report_cut(const std::string& name, const std::string& cause, bool is_lenient,
                DamageLog& damage) {
  if (is_lenient) return damage.note(cause);
  throw AvError(name + " is cut short", cause + "; --lenient keeps what there is",
                AVERROR_INVALIDDATA);
}

}  // namespace gpuscale::cli

#include "read/last_packets.hpp"

#include <algorithm>

namespace gpuscale::cli {
namespace {

int read_from(void* opaque, uint8_t* buffer, int size) {
  auto& rest = *static_cast<std::string_view*>(opaque);
  const size_t count = rest.copy(reinterpret_cast<char*>(buffer), size);
  rest.remove_prefix(count);
  return count != 0 ? static_cast<int>(count) : AVERROR_EOF;
}

}  // namespace

std::vector<Packet> last_packets_of(const AVStream& stream, const AVPacket& latest,
                                    const SourceFile& file, int64_t end) {
  constexpr int kBufferBytes = 4096;
  if (latest.pos < 0 || end <= latest.pos) return {};
  const std::string bytes =
      file.bytes_at(latest.pos, std::min<int64_t>(end - latest.pos, kBytesForLastPackets));
  std::string_view rest = bytes;
  const CustomFile memory = make_custom_file(kBufferBytes, &rest, read_from, nullptr);

  AVFormatContext* opened = allocated(avformat_alloc_context());
  opened->pb = memory.get();
  opened->video_codec_id = stream.codecpar->codec_id;  // its table may not come again
  const int result = avformat_open_input(&opened, "", av_find_input_format("mpegts"), nullptr);
  const Owned<AVFormatContext, avformat_close_input> context(opened);

  std::vector<Packet> packets;
  for (Packet packet = make_packet(); result >= 0 && av_read_frame(opened, packet.get()) >= 0;
       packet = make_packet()) {
    if (opened->streams[packet->stream_index]->id == stream.id)
      packets.push_back(std::move(packet));
  }
  forget_logged_cause();
  if (packets.empty()) return {};

  // The first is `latest` again. The two demuxers may differ in how often the clock has wrapped.
  const bool has_times = latest.pts != AV_NOPTS_VALUE && packets[0]->pts != AV_NOPTS_VALUE;
  const int64_t shift = has_times ? latest.pts - packets[0]->pts : 0;
  packets.erase(packets.begin());
  for (const Packet& packet : packets) {
    shift_times(*packet, shift);
    packet->duration = latest.duration;
    packet->time_base = latest.time_base;
    packet->flags &= ~AV_PKT_FLAG_KEY;  // without the stream's headers, the parser only guesses
  }
  return packets;
}

}  // namespace gpuscale::cli

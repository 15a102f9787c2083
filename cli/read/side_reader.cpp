#include "read/side_reader.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gpuscale::cli {
namespace {

constexpr int64_t kSampleBytes = 1 << 20;  // enough for the start of a frame

int read_from(void* opaque, uint8_t* buffer, int size) {
  auto& rest = *static_cast<std::string_view*>(opaque);
  const size_t count = rest.copy(reinterpret_cast<char*>(buffer), size);
  rest.remove_prefix(count);
  return count != 0 ? static_cast<int>(count) : AVERROR_EOF;
}

std::vector<Packet> packets_in(std::string_view bytes, const AVInputFormat& type,
                               const AVStream& video) {
  constexpr int kBufferBytes = 4096;
  const CustomFile memory = make_custom_file(kBufferBytes, &bytes, read_from, nullptr);
  AVFormatContext* opened = allocated(avformat_alloc_context());
  opened->pb = memory.get();
  // The table may not come again, and a guessed codec's parser would cut the frames wrongly.
  opened->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  const int result = avformat_open_input(&opened, "", &type, nullptr);
  const Owned<AVFormatContext, avformat_close_input> context(opened);

  std::vector<Packet> packets;
  for (Packet packet = make_packet(); result >= 0 && av_read_frame(opened, packet.get()) >= 0;
       packet = make_packet()) {
    if (opened->streams[packet->stream_index]->id == video.id) packets.push_back(std::move(packet));
  }
  forget_logged_cause();
  return packets;
}

// Since the video's start, in microseconds, with at most one wrap of the clock. Negative if
// unknown.
int64_t time_at(int64_t position, const AVFormatContext& context, const AVStream& video,
                const SourceFile& file) {
  constexpr int64_t kWrap = int64_t{1} << 33;
  if (video.start_time == AV_NOPTS_VALUE) return -1;
  const std::vector<Packet> packets =
      packets_in(file.bytes_at(position, kSampleBytes), *context.iformat, video);
  for (const Packet& packet : packets | std::views::reverse) {
    if (packet->pts == AV_NOPTS_VALUE) continue;
    const int64_t ticks = (packet->pts - video.start_time) & (kWrap - 1);
    return ticks < kWrap / 2 ? microseconds(ticks, video.time_base) : -1;
  }
  return -1;
}

}  // namespace

int64_t estimate_duration(const AVFormatContext& context, const AVStream& video,
                          const SourceFile& file) {
  return std::max<int64_t>(
      time_at(std::max<int64_t>(file.size() - kSampleBytes, 0), context, video, file), 0);
}

bool has_steady_clock(const AVFormatContext& context, const AVStream& video,
                      const SourceFile& file) {
  constexpr int kSamples = 128;
  constexpr int kMostUneven = 3;  // as a variable bit rate makes it
  std::vector<int64_t> steps;
  for (int64_t sample = 1, before = 0; sample <= kSamples; ++sample) {
    const int64_t time =
        time_at((file.size() - kSampleBytes) / kSamples * sample, context, video, file);
    steps.push_back(time - std::exchange(before, time));
    if (steps.back() <= 0) return false;
  }
  std::ranges::sort(steps);
  return steps.back() < kMostUneven * steps[kSamples / 2];
}

std::vector<Packet> last_packets_of(const AVStream& stream, const AVPacket& latest,
                                    const SourceFile& file, int64_t end) {
  if (latest.pos < 0 || end <= latest.pos) return {};
  const std::string bytes =
      file.bytes_at(latest.pos, std::min<int64_t>(end - latest.pos, kBytesForLastPackets));
  std::vector<Packet> packets = packets_in(bytes, *av_find_input_format("mpegts"), stream);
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

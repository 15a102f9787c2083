#include "read/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "read/side_reader.hpp"

namespace gpuscale::cli {
namespace {

constexpr int64_t kLongestSubtitle = int64_t{60} * AV_TIME_BASE;

constexpr int64_t kSecond = AV_TIME_BASE;

// No muxer puts its streams further apart, and no recording pauses for longer.
constexpr int64_t kLongestGap = 10 * kSecond;

constexpr int kDeepestReordering = 32;  // in packets

}  // namespace

Timeline::Timeline(Demuxer& demuxer, AVRational frame_rate, Excerpt excerpt)
    : demuxer_(demuxer),
      file_(demuxer.context()),
      video_(demuxer.streams().video()),
      frame_rate_(frame_rate),
      excerpt_(excerpt),
      streams_(demuxer.streams().track_count()),
      first_tracks_(demuxer.streams().track_count()),
      awaits_keyframe_(is_broadcast(file_)) {
  find_start();
}

// The file's own start would count other programmes, which have clocks of their own, and a first
// timestamp that is bad.
void Timeline::find_start() {
  const auto start_of = [&](int track) {
    const AVStream& stream = demuxer_.streams().stream_of(track);
    return stream.start_time != AV_NOPTS_VALUE ? microseconds(stream.start_time, stream.time_base)
                                               : INT64_MAX;
  };
  video_start_ = start_of(video_);
  int64_t start = file_.start_time;
  duration_ = file_.duration;
  const auto time_of = [&](int frame) {
    const AVPacket* packet = demuxer_.peek_video(frame);
    const bool is_shown = packet != nullptr && (packet->flags & AV_PKT_FLAG_DISCARD) == 0;
    const int64_t time = is_shown ? std::max(packet->pts, packet->dts) : AV_NOPTS_VALUE;
    return time != AV_NOPTS_VALUE ? microseconds(time, packet->time_base) : INT64_MAX;
  };
  if (video_start_ != INT64_MAX && std::max(time_of(1), time_of(2)) < video_start_ - kSecond) {
    int64_t second_shown = INT64_MAX;
    for (int frame = 1; frame <= kDeepestReordering; ++frame)
      second_shown = std::min(second_shown, time_of(frame));
    video_start_ = std::min(time_of(0), second_shown - microseconds(1, av_inv_q(frame_rate_)));
    start = std::min(start, video_start_);
  } else if (!is_broadcast(file_) && time_of(0) >= 0 && time_of(0) < video_start_) {
    // Of a very short video, libavformat may state another track's start.
    video_start_ = time_of(0);
    start = std::min(start, video_start_);
  }
  if (is_broadcast(file_) && video_start_ != INT64_MAX) {
    start = video_start_;
    for (int track = 0; track < first_tracks_; ++track) {
      const bool is_sound =
          demuxer_.streams().track(track).parameters->codec_type == AVMEDIA_TYPE_AUDIO;
      if (is_sound && (file_.nb_programs < 2 || start_of(track) > video_start_ - kLongestGap))
        start = std::min(start, start_of(track));
    }
    const AVStream& video = demuxer_.streams().stream_of(video_);
    if (file_.pb->seekable != 0) duration_ = estimate_duration(file_, video, demuxer_.file());
  } else {
    start = std::max<int64_t>(start, 0);
  }
  if (video_start_ == INT64_MAX) video_start_ = start;
  origin_ = start + excerpt_.start;
}

// A search goes by the file's own times, so it must cross no jump in them. Reading through a small
// file takes only a moment.
bool Timeline::can_seek() const {
  constexpr int64_t kMostBytesToReadThrough = 256 << 20;
  if (file_.start_time == AV_NOPTS_VALUE) return false;
  return !is_broadcast(file_) ||
         (demuxer_.file().size() > kMostBytesToReadThrough &&
          has_steady_clock(file_, demuxer_.streams().stream_of(video_), demuxer_.file()));
}

// Some demuxers land after the time, or between keyframes, so each landing is checked.
void Timeline::seek_to_start(std::string_view failure) {
  if (!can_seek()) return;
  const AVStream& video = demuxer_.streams().stream_of(video_);
  const auto seek = [&](int64_t time) {
    time = av_rescale_q(time, AV_TIME_BASE_Q, video.time_base);
    return avformat_seek_file(&file_, video.index, INT64_MIN, time, time, 0);
  };
  bool has_moved = false;
  // A search would pass over a subtitle that is still shown.
  const bool has_subtitles =
      av_find_best_stream(&file_, AVMEDIA_TYPE_SUBTITLE, -1, -1, nullptr, 0) >= 0;
  for (int64_t back = has_subtitles ? kLongestSubtitle : 0; back < excerpt_.start;
       back = 2 * back + kSecond) {
    if (seek(origin_ - back) < 0) break;
    has_moved = true;
    demuxer_.forget_packets();
    if (!next_keyframe_is_by(origin_)) continue;
    check(seek(origin_ - back), failure);
    awaits_keyframe_ = true;
    return;
  }
  if (has_moved) {
    check(is_broadcast(file_) ? av_seek_frame(&file_, -1, 0, AVSEEK_FLAG_BYTE)
                              : av_seek_frame(&file_, -1, file_.start_time, AVSEEK_FLAG_BACKWARD),
          failure);
  }
}

bool Timeline::next_keyframe_is_by(int64_t time) {
  const AVStream& video = demuxer_.streams().stream_of(video_);
  for (Packet packet = make_packet(); av_read_frame(&file_, packet.get()) >= 0;
       av_packet_unref(packet.get())) {
    if (packet->stream_index != video.index || (packet->flags & AV_PKT_FLAG_KEY) == 0) continue;
    const int64_t shown = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    return shown != AV_NOPTS_VALUE && microseconds(shown, video.time_base) <= time;
  }
  return false;
}

bool Timeline::place(AVPacket& packet) {
  if (packet.stream_index >= std::ssize(streams_)) streams_.resize(packet.stream_index + 1);
  if (packet.stream_index == video_) {
    if ((packet.flags & AV_PKT_FLAG_KEY) != 0) awaits_keyframe_ = false;
    if (awaits_keyframe_) return false;
  }
  StreamState& stream = streams_[packet.stream_index];
  const AVMediaType type = demuxer_.streams().track(packet.stream_index).parameters->codec_type;
  const bool is_steady = packet.stream_index == video_ || type == AVMEDIA_TYPE_AUDIO;
  int64_t jumped = jumped_;
  if (is_steady && packet.dts != AV_NOPTS_VALUE) {
    if (is_broadcast(file_) && stream.latest == AV_NOPTS_VALUE &&
        packet.stream_index >= first_tracks_)
      join(packet, stream);
    if (is_broadcast(file_) && stream.latest != AV_NOPTS_VALUE) jumped = close_jump(packet, stream);
    stream.latest = microseconds(packet.dts + packet.duration, packet.time_base) - jumped;
  }
  shift_times(packet, -av_rescale_q(origin_ + jumped, AV_TIME_BASE_Q, packet.time_base));
  return is_in_excerpt(packet, type, stream);
}

// A new track may be the first to show a jump.
void Timeline::join(const AVPacket& packet, StreamState& stream) {
  constexpr int64_t kLongestLag = 3 * kSecond;
  const int64_t time = microseconds(packet.dts, packet.time_base) - jumped_;
  const int64_t video = streams_[video_].latest;
  if (video != AV_NOPTS_VALUE && (time < video - kLongestLag || time > video + kLongestGap))
    stream.latest = video;
}

// Returns the packet's shift. One shift serves all the streams, so that they stay in step, but the
// demuxer gives one stream's last packets before a jump after another's first ones behind it.
int64_t Timeline::close_jump(const AVPacket& packet, StreamState& stream) {
  const int64_t stamp = microseconds(packet.dts, packet.time_base);
  const int64_t duration = microseconds(packet.duration, packet.time_base);
  const bool is_straggler = stream.is_before_jump &&
                            std::abs(stamp - discontinuity_.jumped - stream.latest) <= duration &&
                            stream.latest < discontinuity_.time + kSecond;
  if (is_straggler) return discontinuity_.jumped;
  const bool crosses_jump = std::exchange(stream.is_before_jump, false);

  const int64_t time = stamp - jumped_;
  const int64_t jitter = duration + kSecond / 10;
  // A stream that resumes after a pause of its own is in step with the others.
  const int64_t furthest = std::ranges::max(streams_, {}, &StreamState::latest).latest;
  if (time <= furthest + kLongestGap && time >= stream.latest - jitter) {
    // Where the sound has closed the jump, the frames would be off their beat.
    if (crosses_jump && packet.stream_index == video_)
      jumped_ += std::llround(std::remainder(
          time - stream.latest, duration > 0 ? duration : microseconds(1, av_inv_q(frame_rate_))));
    return jumped_;
  }
  if (!crosses_jump) {
    discontinuity_ = {stream.latest, jumped_};
    for (StreamState& other : streams_) other.is_before_jump = &other != &stream;
  }
  return jumped_ += time - stream.latest;
}

// Video is trimmed once it is decoded, because its packets depend on each other.
bool Timeline::is_in_excerpt(AVPacket& packet, AVMediaType type, StreamState& stream) {
  const bool is_video = packet.stream_index == video_;
  if (!is_video && packet.pts == AV_NOPTS_VALUE) return true;
  if (!is_video && excerpt_.start != 0 && packet.pts < 0) {
    // LATM gives its decoder's settings only now and then.
    if (demuxer_.streams().track(packet.stream_index).parameters->codec_id ==
        AV_CODEC_ID_AAC_LATM) {
      packet.flags |= AV_PKT_FLAG_DISCARD;
      return microseconds(packet.pts, packet.time_base) > -kSecond;
    }
    // A picture may have no duration, and stay until the next.
    const int64_t end = microseconds(packet.pts + packet.duration, packet.time_base);
    if (type != AVMEDIA_TYPE_SUBTITLE || end <= (packet.duration > 0 ? 0 : -kLongestSubtitle))
      return false;
  }
  if (excerpt_.duration == 0) return true;

  const int64_t end = av_rescale_q(excerpt_.duration, AV_TIME_BASE_Q, packet.time_base);
  stream.is_past_end |= is_video ? video_is_past_end(packet) : packet.pts >= end;
  if (type == AVMEDIA_TYPE_SUBTITLE) packet.duration = std::min(packet.duration, end - packet.pts);

  const auto is_complete = [](const StreamState& each) {
    return each.is_past_end || each.latest == AV_NOPTS_VALUE;
  };
  has_ended_ =
      streams_[video_].is_past_end && (std::ranges::all_of(streams_, is_complete) ||
                                       stream.latest > origin_ + excerpt_.duration + kLongestGap);
  return !stream.is_past_end;
}

bool Timeline::video_is_past_end(const AVPacket& packet) {
  const int64_t index = video_packets_++ - kDeepestReordering;
  if (packet.dts != AV_NOPTS_VALUE) {
    return microseconds(packet.dts, packet.time_base) >= excerpt_.duration;
  }
  // A raw stream has only a rate, and may have a packet for each field.
  return packet.pts == AV_NOPTS_VALUE &&
         microseconds(index / 2, av_inv_q(frame_rate_)) >= origin_ + excerpt_.duration;
}

int64_t Timeline::length() const {
  if (duration_ <= excerpt_.start) return excerpt_.duration;
  const int64_t rest = duration_ - excerpt_.start;
  return excerpt_.duration != 0 ? std::min(rest, excerpt_.duration) : rest;
}

}  // namespace gpuscale::cli

#include "read/stream_map.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/language.hpp"

namespace gpuscale::cli {
namespace {

// FFmpeg would render a text file as a video of a terminal.
constexpr std::array kTextCodecs = {AV_CODEC_ID_ANSI, AV_CODEC_ID_BINTEXT, AV_CODEC_ID_XBIN,
                                    AV_CODEC_ID_IDF};

}  // namespace

StreamMap::StreamMap(AVFormatContext& file) : file_(file) {
  for (const AVProgram* programme : std::span(file.programs, file.nb_programs))
    first_programmes_[programme->id] = listed_in(programme->id);
}

std::set<int> StreamMap::listed_in(int programme) const {
  for (const AVProgram* each : std::span(file_.programs, file_.nb_programs)) {
    if (each->id == programme)
      return {each->stream_index, each->stream_index + each->nb_stream_indexes};
  }
  return {};
}

bool StreamMap::is_listed(int stream) const {
  return !programme_ || listed_in(*programme_).contains(stream);
}

void StreamMap::choose(std::optional<int> wanted, const std::string& name) {
  choose_programme(wanted, name);
  const int video = best_video();
  if (video < 0 || std::ranges::count(kTextCodecs, file_.streams[video]->codecpar->codec_id) != 0) {
    throw AvError((wanted ? "programme " + std::to_string(*wanted) + " of " : "") + name +
                  " holds no video and no picture");
  }
  for (const AVStream* stream : std::span(file_.streams, file_.nb_streams)) {
    if (programme_ && !first_programmes_[*programme_].contains(stream->index)) continue;
    const int track = add_track(*stream);
    if (stream->index == video) video_ = track;
  }
}

void StreamMap::choose_programme(std::optional<int> wanted, const std::string& name) {
  // Some tables come only after the header. A programme that has replaced the first is no other.
  const bool has_any = std::ranges::any_of(first_programmes_, [&](const auto& each) {
    return !each.second.empty() && !listed_in(each.first).empty();
  });
  for (const AVProgram* each : std::span(file_.programs, file_.nb_programs)) {
    const bool is_first = first_programmes_.contains(each->id);
    if ((is_first || has_any || first_programmes_.empty()) && first_programmes_[each->id].empty())
      first_programmes_[each->id] = listed_in(each->id);
  }
  std::erase_if(first_programmes_, [](const auto& each) { return each.second.empty(); });
  std::string numbers;
  for (const auto& [number, streams] : first_programmes_)
    (numbers += numbers.empty() ? "" : ", ") += std::to_string(number);

  if (wanted && !first_programmes_.contains(*wanted)) {
    throw AvError(name + " has no programme " + std::to_string(*wanted) +
                  (numbers.empty() ? ", nor any other" : ", only " + numbers));
  }
  programme_ = wanted;
  may_change_programme_ = !wanted;
  if (wanted) return;
  // The first with a picture, as a receiver would tune it.
  for (const auto& [number, streams] : first_programmes_) {
    programme_ = number;
    const int video = best_video();
    if (video >= 0 && file_.streams[video]->codecpar->width > 0) break;
    programme_.reset();
  }
  if (programme_ && first_programmes_.size() > 1) {
    choice_ = name + " has the programmes " + numbers + "; taking " + std::to_string(*programme_) +
              ", and --program chooses another";
  }
}

int StreamMap::best_video() const {
  if (!programme_) return av_find_best_stream(&file_, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  int best = -1;
  int64_t most_pixels = -1;
  for (const int index : first_programmes_.at(*programme_)) {
    const AVCodecParameters& stream = *file_.streams[index]->codecpar;
    const int64_t pixels = int64_t{stream.width} * stream.height;
    if (stream.codec_type != AVMEDIA_TYPE_VIDEO || pixels <= most_pixels) continue;
    best = index;
    most_pixels = pixels;
  }
  return best;
}

int StreamMap::track_count() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(tracks_.size());
}

const SourceTrack& StreamMap::track(int number) const {
  const std::scoped_lock lock(mutex_);
  return tracks_.at(number);
}

std::optional<int> StreamMap::track_of(const AVPacket& packet) {
  const AVStream& stream = *file_.streams[packet.stream_index];
  if (is_left_over(packet, stream)) return std::nullopt;
  const std::pair key(stream.index, stream.codecpar->codec_id);
  const auto known = known_.find(key);
  if (known == known_.end()) {
    if (!belongs(stream.index)) return std::nullopt;
    const std::optional<int> left = track_left_for(stream);
    const int track = known_[key] = left ? *left : add_track(stream);
    feeds_[track] = {stream.index, packet.pos};
    return track;
  }

  // A demuxer gives a stream's last packets only at the end, or when that stream is back.
  Feed& feed = feeds_[known->second];
  if (feed.stream == stream.index) return known->second;
  if (packet.pos <= feed.since || (is_listed(feed.stream) && !is_listed(stream.index)))
    return std::nullopt;
  feed = {stream.index, packet.pos};
  return known->second;
}

// Where a PID of video is given to sound, the demuxer passes off its last frame as that.
bool StreamMap::is_left_over(const AVPacket& packet, const AVStream& stream) {
  if (stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
    video_streams_[stream.index] = -1;
    return false;
  }
  const auto former = video_streams_.find(stream.index);
  if (former == video_streams_.end()) return false;
  if (former->second < 0) former->second = packet.pos;
  if (packet.pos <= former->second) return true;
  video_streams_.erase(former);
  return false;
}

// Where recordings are joined, the programme's number may change too.
bool StreamMap::belongs(int stream) {
  if (is_listed(stream)) return true;
  const AVProgram* other = av_find_program_from_stream(&file_, nullptr, stream);
  if (other == nullptr) return first_programmes_.size() == 1;
  if (!may_change_programme_ || first_programmes_.contains(other->id) ||
      !listed_in(programme_.value_or(0)).empty()) {
    return false;
  }
  programme_ = other->id;
  return true;
}

// The video can go on in any codec, but a track that is copied cannot.
std::optional<int> StreamMap::track_left_for(const AVStream& stream) const {
  const AVCodecParameters& codec = *stream.codecpar;
  const auto rank = [&](int track) {
    return std::tuple(
        track != video_,
        language_in(tracks_[track].metadata.get()).tag != language_in(stream.metadata).tag,
        feeds_[track].since);
  };
  std::optional<int> best;
  for (int track = 0; track < std::ssize(feeds_); ++track) {
    const AVCodecParameters& own = *tracks_[track].parameters;
    const bool suits =
        track == video_ ? codec.codec_type == AVMEDIA_TYPE_VIDEO : own.codec_id == codec.codec_id;
    const AVStream& feeder = stream_of(track);
    const bool is_left = feeder.index == stream.index || !is_listed(feeder.index) ||
                         feeder.codecpar->codec_type != own.codec_type;
    if (suits && is_left && (!best || rank(track) < rank(*best))) best = track;
  }
  return best;
}

int StreamMap::add_track(const AVStream& stream) {
  const bool is_cover = (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
  const int track = static_cast<int>(feeds_.size());
  known_[{stream.index, stream.codecpar->codec_id}] = track;
  feeds_.push_back({stream.index});
  const std::scoped_lock lock(mutex_);
  tracks_.push_back({stream.index, copy_of(*stream.codecpar), stream.time_base,
                     copy_of(stream.metadata), stream.disposition,
                     is_cover ? copy_of(stream.attached_pic) : nullptr});
  return track;
}

}  // namespace gpuscale::cli

#include "tracks/track_mapper.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/language.hpp"
#include "base/private_text.hpp"
#include "timing/timecode.hpp"
#include "tracks/fitting.hpp"
#include "tracks/track_choice.hpp"

namespace gpuscale::cli {
namespace {

constexpr int64_t kLongestPriming = AV_TIME_BASE / 10;

// In microseconds. MP4's demuxer counts all that an edit list hides, which is then no priming.
int64_t priming_of(const AVCodecParameters& stream) {
  if (stream.sample_rate <= 0) return 0;
  const int64_t padding = microseconds(stream.initial_padding, {1, stream.sample_rate});
  return padding <= kLongestPriming ? padding : 0;
}

// MP4's chapters and timecode come as streams, but are carried as chapters and metadata.
bool is_carried_otherwise(const AVCodecParameters& stream) {
  return stream.codec_type == AVMEDIA_TYPE_DATA && (stream.codec_tag == MKTAG('t', 'e', 'x', 't') ||
                                                    stream.codec_tag == MKTAG('t', 'm', 'c', 'd'));
}

// DJI's drones write where they are in a subtitle for each frame, and a GPS track may be attached.
bool is_position_log(const SourceTrack& source) {
  const AVCodecParameters& codec = *source.parameters;
  const auto tag = [&](const char* name) {
    const AVDictionaryEntry* entry = av_dict_get(source.metadata.get(), name, nullptr, 0);
    return entry != nullptr ? entry->value : "";
  };
  if (codec.codec_type == AVMEDIA_TYPE_ATTACHMENT && codec.codec_id != AV_CODEC_ID_TTF &&
      codec.codec_id != AV_CODEC_ID_OTF) {
    return av_match_ext(tag("filename"), "gpx,kml,kmz,nmea,fit,tcx,geojson") != 0 ||
           looks_private(as_text(codec.extradata, codec.extradata_size));
  }
  return codec.codec_type == AVMEDIA_TYPE_SUBTITLE &&
         std::string_view(tag("handler_name")).find("DJI") != std::string_view::npos;
}

// A broadcast's table names the codec, but only its packets say more.
bool is_described(const AVCodecParameters& stream) {
  return stream.codec_type != AVMEDIA_TYPE_AUDIO ||
         (stream.sample_rate > 0 && stream.ch_layout.nb_channels > 0);
}

std::string name_of(const SourceTrack& source) {
  const AVCodecParameters& codec = *source.parameters;
  const char* type = source.cover ? "cover art" : av_get_media_type_string(codec.codec_type);
  std::string name =
      codec.codec_id != AV_CODEC_ID_NONE ? avcodec_get_name(codec.codec_id) : "unknown";
  return name + ' ' + (type != nullptr ? type : "data") + " (stream " +
         std::to_string(source.stream) + ')';
}

// Cut to an excerpt, and counted from its start. Times are microseconds; a duration of 0 has no
// end.
std::vector<Chapter> chapters_in(const AVFormatContext& file, int64_t origin, int64_t duration,
                                 Metadata choice) {
  std::vector<Chapter> chapters;
  for (const AVChapter* chapter : std::span(file.chapters, file.nb_chapters)) {
    const auto place = [&](int64_t time) {
      const int64_t microseconds = av_rescale_q(time, chapter->time_base, AV_TIME_BASE_Q);
      return std::min(std::max(microseconds, origin) - origin,
                      duration != 0 ? duration : INT64_MAX);
    };
    if (place(chapter->end) <= place(chapter->start)) continue;
    chapters.push_back(
        {place(chapter->start), place(chapter->end), portable_tags(chapter->metadata, choice)});
  }
  return chapters;
}

}  // namespace

TrackMapper::TrackMapper(const Input& input, const Container& container,
                         const TrackSettings& settings, std::optional<int> burnt, Metadata metadata,
                         Warn warn)
    : input_(input),
      container_(container),
      settings_(settings),
      burnt_(burnt),
      metadata_(metadata),
      warn_(std::move(warn)),
      takes_tracks_(!container.is_picture() && !container.is_nothing()) {
  if (!takes_tracks_) return;
  const AVFormatContext& file = input.header();
  const StreamMap& streams = input.streams();
  contents_.metadata = portable_tags(file.metadata, metadata);
  contents_.video_metadata = portable_tags(streams.track(streams.video()).metadata.get(), metadata);
  const std::string of_file = take_tag(contents_.metadata, "timecode");
  timecode_ = take_tag(contents_.video_metadata, "timecode");
  if (timecode_.empty()) timecode_ = of_file;

  for (int number = 0; number < streams.track_count(); ++number) {
    if (number != streams.video()) add_route(number);
  }
  const bool awaits_any = std::ranges::any_of(
      routes_, [](const auto& each) { return each.second.state == State::kUnknownYet; });
  // Late sound may need another codec, which only its first packet shows.
  const bool may_change_codec = container.counts_samples();
  contents_.may_gain_tracks = (input.may_gain_tracks() || awaits_any || may_change_codec) &&
                              container.holds_sound() && !container.is_stream();
  if (!contents_.may_gain_tracks) check_choices(input, settings, warn_);

  contents_.chapters = chapters_in(file, input.origin(), input.excerpt().duration, metadata);
  if (!contents_.chapters.empty() &&
      (container.is_package() ||
       (!container.is_one_of(kMp4Muxers) && !container.is_one_of("matroska,webm,nut,asf")))) {
    warn_("leaving out the chapters, which " + container.extension() + " cannot hold");
  }
  contents_.play_count = input.play_count();
  if (contents_.play_count && !container.holds_play_count(*contents_.play_count))
    warn_("leaving out the loop count, which " + container.extension() + " cannot hold");
}

void TrackMapper::forget_stereo_layout() {
  for (Dictionary* tags : {&contents_.metadata, &contents_.video_metadata})
    take_tag(*tags, "stereo_mode");
}

void TrackMapper::start_video(AVRational frame_rate, int64_t time) {
  contents_.frame_rate = frame_rate;
  if (timecode_.empty()) return;
  const VideoStream& video = input_.video();
  const std::string moved =
      move_timecode(timecode_, video.frame_rate, time - video.start, frame_rate);
  if (moved.empty()) return warn_("leaving out the timecode, which does not suit the frame rate");
  // These two look for it only among the file's own tags.
  add_tag(container_.is_one_of("mxf,dv") ? contents_.metadata : contents_.video_metadata,
          "timecode", moved);
}

void TrackMapper::add_route(int number) {
  const SourceTrack& source = input_.streams().track(number);
  Route& route = routes_[number];
  if (is_carried_otherwise(*source.parameters) || !is_chosen(input_, number, settings_, burnt_)) {
    route.state = State::kLeftOut;
  } else if (is_position_log(source) && metadata_ != Metadata::kAll) {
    leave_out(number, route, "it tells the camera's position; --metadata all keeps it");
  } else if (const bool is_unknown =
                 source.parameters->codec_id == AV_CODEC_ID_NONE && input_.may_gain_tracks();
             (is_described(*source.parameters) && !is_unknown) || !container_.holds_sound()) {
    add_track(number, copy_of(*source.parameters), route);
  } else if (container_.is_stream()) {
    leave_out(number, route, "it starts too late for a stream's header");
  }
}

void TrackMapper::learn_from(const AVPacket& packet, Route& route) {
  constexpr int kMostTries = 200;
  const SourceTrack& source = input_.streams().track(packet.stream_index);
  const bool is_sound = source.parameters->codec_type == AVMEDIA_TYPE_AUDIO;
  if (Parameters described =
          is_sound ? describe_sound(*source.parameters, packet) : copy_of(*source.parameters)) {
    add_track(packet.stream_index, std::move(described), route);
  } else if (++route.undecodable_packets == kMostTries) {
    leave_out(packet.stream_index, route, "it cannot be decoded");
  }
}

void TrackMapper::add_track(int number, Parameters parameters, Route& route) {
  const SourceTrack& source = input_.streams().track(number);
  Track track{number, std::move(parameters), source.time_base,
              portable_tags(source.metadata.get(), metadata_), source.disposition};
  take_tag(track.metadata, "timecode");
  if (container_.is_one_of("mov") && !language_in(track.metadata.get()).tag.empty())
    add_tag(track.metadata, "language", quicktime_code_of(take_tag(track.metadata, "language")));
  if (priming_of(*track.parameters) == 0) track.parameters->initial_padding = 0;
  try {
    if (source.cover) {
      fit_cover(track, *source.cover, container_, metadata_);
    } else if (!container_.holds_sound() && track.parameters->codec_type == AVMEDIA_TYPE_AUDIO) {
      throw AvError(container_.extension() + " cannot hold it");
    } else {
      route.converter = fit(track, container_, settings_.sound);
      if (!route.converter && AdtsKeeper::is_needed(*track.parameters, container_))
        route.adts.emplace(container_);
    }
  } catch (const AvError& error) {
    const SoundSettings& sound = settings_.sound;
    if (source.parameters->codec_type == AVMEDIA_TYPE_AUDIO && container_.holds_sound() &&
        (sound.encoder != nullptr || sound.most_channels != 0 || sound.bitrate != 0)) {
      throw AvError("cannot write the " + name_of(source) + " as asked: " + error.what());
    }
    return leave_out(number, route, error.what());
  }
  text_ += "track:  " + name_of(source) + ", ";
  text_ += route.converter ? std::string("converted with ") + route.converter->encoder().codec->name
                           : "copied";
  text_ += '\n';
  route.state = source.cover ? State::kLeftOut : State::kCarried;  // a cover has its packet already
  const auto stream_of = [&](const Track& each) {
    return input_.streams().track(each.number).stream;
  };
  contents_.tracks.insert(std::ranges::upper_bound(contents_.tracks, source.stream, {}, stream_of),
                          std::move(track));
}

void TrackMapper::leave_out(int number, Route& route, const std::string& reason) {
  route.state = State::kLeftOut;
  warn_("leaving out the " + name_of(input_.streams().track(number)) + ": " + reason);
}

void TrackMapper::carry(Packet packet, const TrackConverter::Sink& sink) {
  if (!takes_tracks_) return;
  const int number = packet->stream_index;
  if (input_.streams().track(number).parameters->codec_type == AVMEDIA_TYPE_SUBTITLE &&
      packet->pts != AV_NOPTS_VALUE && packet->pts < 0) {
    packet->duration += packet->pts;
    if (packet->duration <= 0) return;
    packet->pts = packet->dts = 0;
  }
  if (!routes_.contains(number)) {
    if (contents_.may_gain_tracks || !is_chosen(input_, number, settings_, burnt_)) {
      add_route(number);
    } else {
      leave_out(number, routes_[number],
                container_.holds_sound() ? "the file's header does not list it"
                                         : container_.extension() + " cannot hold it");
    }
  }
  Route& route = routes_[number];
  if (route.state == State::kUnknownYet) learn_from(*packet, route);
  if (route.state == State::kCarried && !std::exchange(route.has_begun, true))
    begin(*packet, route);
  if (route.state != State::kCarried || withholds_position(*packet, route)) return;
  if (packet->pts != AV_NOPTS_VALUE) pass_time(microseconds(packet->pts, packet->time_base), sink);
  if (route.converter || route.adts) return convert(number, packet.get(), sink);
  if (!stays_hidden(*packet)) route.send(std::move(packet), sink);
}

void TrackMapper::begin(const AVPacket& first, Route& route) {
  Track& track = *std::ranges::find(contents_.tracks, first.stream_index, &Track::number);
  if (!container_.starts_sound_at_zero() || track.parameters->codec_type != AVMEDIA_TYPE_AUDIO)
    return;
  // Only a converter fills the gap before late sound. A player of segments steps over a short one.
  const int64_t longest_gap = container_.is_package() ? AV_TIME_BASE / 4 : AV_TIME_BASE / 25;
  if (!route.converter && first.pts != AV_NOPTS_VALUE &&
      microseconds(first.pts, first.time_base) > longest_gap) {
    route.adts.reset();
    route.converter = fit_by_retiming(track, container_, settings_.sound);
  }
  // An AVI's own sound has no gaps, though in some codecs its times seem to.
  if (container_.counts_samples() && !is_type(input_.header(), "avi"))
    route.gaps.emplace(*track.parameters, warn_);
}

// A dashcam's log may start before it has a position, so each cue is judged.
bool TrackMapper::withholds_position(const AVPacket& packet, Route& route) {
  const SourceTrack& source = input_.streams().track(packet.stream_index);
  const AVCodecDescriptor* codec = avcodec_descriptor_get(source.parameters->codec_id);
  if (metadata_ == Metadata::kAll || codec == nullptr ||
      (codec->props & AV_CODEC_PROP_TEXT_SUB) == 0 || !cue_tells_position(as_text(packet))) {
    return false;
  }
  if (!std::exchange(route.has_withheld, true)) {
    warn_("leaving out the lines of the " + name_of(source) +
          " that tell a position; --metadata all keeps them");
  }
  return true;
}

void TrackMapper::pass_time(int64_t time, const TrackConverter::Sink& sink) {
  for (auto& [number, route] : routes_) {
    if (route.state != State::kCarried || !route.converter) continue;
    run_converter(number, sink, [&converter = *route.converter, time](const auto& keep) {
      converter.pass_time(time, keep);
    });
  }
}

// An edit list hides packets. Those just before the start prime the decoder, and are kept where the
// output hides them too.
bool TrackMapper::stays_hidden(const AVPacket& packet) const {
  if ((packet.flags & AV_PKT_FLAG_DISCARD) == 0) return false;
  const AVCodecParameters& stream = *input_.streams().track(packet.stream_index).parameters;
  if (stream.codec_type != AVMEDIA_TYPE_AUDIO || packet.pts >= 0) return true;
  const int64_t hidden = container_.is_one_of(kMp4Muxers)        ? kLongestPriming
                         : container_.is_one_of("matroska,webm") ? priming_of(stream)
                                                                 : 0;
  return -microseconds(packet.pts, packet.time_base) > hidden;
}

void TrackMapper::finish(const TrackConverter::Sink& sink) {
  if (contents_.may_gain_tracks) check_choices(input_, settings_, warn_);
  for (auto& [number, route] : routes_) {
    if (route.state == State::kCarried && (route.converter || route.adts))
      convert(number, nullptr, sink);
    // A table only guesses a stream's codec, and its packets may have made another track.
    const auto is_its_successor = [&](const Track& each) {
      return input_.streams().track(each.number).stream == input_.streams().track(number).stream;
    };
    if (route.state == State::kUnknownYet &&
        std::ranges::none_of(contents_.tracks, is_its_successor))
      leave_out(number, route,
                route.undecodable_packets == 0 ? "it has no data" : "it cannot be decoded");
  }
}

void TrackMapper::convert(int number, const AVPacket* packet, const TrackConverter::Sink& sink) {
  Route& route = routes_[number];
  run_converter(number, sink, [&](const TrackConverter::Sink& keep) {
    route.adts ? route.adts->add(packet, keep) : route.converter->convert(packet, keep);
  });
}

// A fault in `step` is the track's damage, and one in `sink` is not.
void TrackMapper::run_converter(int number, const TrackConverter::Sink& sink,
                                const std::function<void(const TrackConverter::Sink&)>& step) {
  std::vector<Packet> ready;
  try {
    step([&](Packet converted) { ready.push_back(std::move(converted)); });
  } catch (const AvError& error) {
    if (error.code() == AVERROR(ENOMEM)) throw;
    warn_(std::string("leaving out a damaged part of the ") +
          av_get_media_type_string(input_.streams().track(number).parameters->codec_type));
  }
  for (Packet& converted : ready) {
    converted->stream_index = number;
    routes_[number].send(std::move(converted), sink);
  }
}

}  // namespace gpuscale::cli

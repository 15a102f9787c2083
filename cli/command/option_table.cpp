#include "command/option_table.hpp"

#include "base/errors.hpp"
#include "command/about.hpp"
#include "command/values.hpp"

namespace gpuscale::cli {
namespace {

using Table = std::vector<OptionEntry>;
using Text = const std::string&;

constexpr int kMostThreads = 1024;

auto sets(bool Settings::*member) {
  return [=](Settings& settings, Text) { settings.*member = true; };
}

auto on_existing(OnExisting choice) {
  return [=](Settings& settings, Text) {
    if (settings.on_existing != OnExisting::kRefuse && settings.on_existing != choice) {
      throw UsageError("give --overwrite or --skip-existing, not both");
    }
    settings.on_existing = choice;
  };
}

void set_shard(Settings& settings, Text text) {
  const std::vector<std::string> parts = split_list(text, '/');
  if (parts.size() != 2) throw UsageError("expected I/N, such as 0/4");
  settings.shards = parse_whole(parts[1], 1, INT32_MAX);
  settings.shard = parse_whole(parts[0], 0, settings.shards - 1);
}

void add_encoder_option(Settings& settings, Text text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError("expected NAME=VALUE, such as preset=fast");
  settings.encoder.options[text.substr(0, equals)] = text.substr(equals + 1);
}

template <class Choice>
Choice parse_choice(Text text, const std::vector<std::pair<std::string, Choice>>& choices) {
  std::string names;
  for (const auto& [name, choice] : choices) {
    if (name == text) return choice;
    (names += names.empty() ? "" : &name == &choices.back().first ? " or " : ", ") += name;
  }
  throw UsageError("expected " + names);
}

void set_deinterlace(Settings& settings, Text text) {
  settings.fields.deinterlace = parse_choice<Deinterlace>(text, {{"auto", Deinterlace::kAuto},
                                                                 {"frame", Deinterlace::kFrame},
                                                                 {"field", Deinterlace::kField},
                                                                 {"off", Deinterlace::kOff}});
}

void set_metadata(Settings& settings, Text text) {
  settings.scaling.metadata = parse_choice<Metadata>(
      text, {{"safe", Metadata::kSafe}, {"all", Metadata::kAll}, {"none", Metadata::kNone}});
}

void add_file_options(Table& table) {
  const char* group = "Files";
  table.insert(
      table.end(),
      {{group, "--output", "NAME",
        "the file to write, whose extension picks the type; it may hold {name}, {ext}, {dir}, "
        "{width}, {height} and {frame}; .m3u8 and .mpd are ladders to serve; - is standard output",
        [](Settings& settings, Text text) { settings.output = text; }, "-o"},
       {group, "--container", "TYPE",
        "what -o - writes: y4m (default), mkv (default with --codec), mp4, ts or webm",
        [](Settings& settings, Text text) {
          settings.stream_type = parse_choice<std::string>(
              text,
              {{"y4m", "y4m"}, {"mkv", "mkv"}, {"mp4", "mp4"}, {"ts", "ts"}, {"webm", "webm"}});
        }},
       {group, "--from", "FILE",
        "read the inputs' names from a file, one a line; - is standard input",
        [](Settings& settings, Text text) { settings.list = text; }},
       {group, "--recursive", "", "go into subfolders, and keep their tree in the output",
        sets(&Settings::recursive), "-r"},
       {group, "--include", "PATTERN",
        "take only the files whose names match, as in '*.heic'; may be repeated",
        [](Settings& settings, Text text) { settings.includes.push_back(text); }},
       {group, "--exclude", "PATTERN",
        "leave out the files and folders whose names match; may be repeated",
        [](Settings& settings, Text text) { settings.excludes.push_back(text); }},
       {group, "--overwrite", "", "replace outputs that exist",
        on_existing(OnExisting::kOverwrite)},
       {group, "--skip-existing", "", "leave outputs that exist, to resume a run",
        on_existing(OnExisting::kSkip)},
       {group, "--metadata", "WHICH",
        "safe (default: titles, dates and authors, but no position or serial number), all or none",
        set_metadata},
       {group, "--shard", "I/N", "do only part I of N of the inputs, counted from 0", set_shard},
       {group, "--discard", "", "decode and scale but write nothing, to check or to time an input",
        sets(&Settings::discard)}});
}

void add_video_options(Table& table) {
  const char* group = "Video and encoding";
  table.insert(
      table.end(),
      {{group, "--start", "TIME", "where to begin, in seconds or as [HH:]MM:SS[.s]",
        [](Settings& settings, Text text) {
          settings.selection.excerpt.start = parse_time(text, 0);
        }},
       {group, "--duration", "TIME", "how much to keep",
        [](Settings& settings, Text text) {
          settings.selection.excerpt.duration = parse_time(text, 1);
        }},
       {group, "--fps", "RATE", "sample this many frames a second, such as 24, 30000/1001 or 0.1",
        [](Settings& settings, Text text) { settings.fps = parse_rate(text); }},
       {group, "--program", "N", "the programme to take from a multiplex (default: its first)",
        [](Settings& settings, Text text) {
          settings.selection.programme = parse_whole(text, 0, UINT16_MAX);
        }},
       {group, "--deinterlace", "MODE",
        "auto (default: wherever the output cannot carry fields), frame, field (a frame from each) "
        "or off",
        set_deinterlace},
       {group, "--detelecine", "", "get a film's frames back from hard telecine",
        [](Settings& settings, Text) { settings.fields.detelecine = true; }},
       {group, "--codec", "NAME",
        "h264, hevc, vp9, av1 or another of FFmpeg's codecs, or an encoder such as libx264",
        [](Settings& settings, Text text) { settings.encoder.codec = text; }},
       {group, "--quality", "N", "1 to 100, where higher is better (default 85, which is CRF 18)",
        [](Settings& settings, Text text) {
          settings.encoder.quality = parse_whole(text, 1, 100);
        }},
       {group, "--bitrate", "RATES",
        "bits a second in place of a quality, one for each size: 5M,3M,800k",
        [](Settings& settings, Text text) {
          settings.bitrates.clear();
          for (Text rate : split_list(text, ',')) settings.bitrates.push_back(parse_bitrate(rate));
        }},
       {group, "--progressive", "", "write a progressive JPEG",
        [](Settings& settings, Text) { settings.encoder.is_progressive = true; }},
       {group, "--lossless", "", "write a WebP or an AVIF that loses nothing",
        [](Settings& settings, Text) { settings.encoder.options["lossless"] = std::string("1"); }},
       {group, "--encoder-option", "NAME=VALUE",
        "an option for the encoder, such as preset=fast or crf=23; may be repeated",
        add_encoder_option, "-x"},
       {group, "--keyframe-interval", "TIME",
        "put keyframes this far apart and nowhere else (default: 2 in a ladder)",
        [](Settings& settings, Text text) {
          settings.encoder.keyframe_interval = parse_time(text, 1);
        }}});
}

void add_track_options(Table& table) {
  const char* group = "Sound and subtitles";
  table.insert(
      table.end(),
      {{group, "--audio", "TRACKS",
        "all (default), none, or numbers from 1 and languages, as in 1,3 or en,de",
        [](Settings& settings, Text text) { settings.tracks.sounds = parse_track_choice(text); }},
       {group, "--audio-codec", "NAME",
        "aac, opus, ac3, mp3, flac or another (default: copy it where the type allows)",
        [](Settings& settings, Text text) {
          settings.tracks.sound.encoder = &parse_sound_encoder(text);
        }},
       {group, "--audio-bitrate", "RATE",
        "convert each track at this rate (default: 96k a channel)",
        [](Settings& settings, Text text) { settings.tracks.sound.bitrate = parse_bitrate(text); }},
       {group, "--downmix", "LAYOUT", "mix sound that has more channels to mono, stereo or 5.1",
        [](Settings& settings, Text text) {
          settings.tracks.sound.most_channels =
              parse_choice<int>(text, {{"mono", 1}, {"stereo", 2}, {"5.1", 6}});
        }},
       {group, "--subtitles", "TRACKS", "the same as --audio, for subtitles",
        [](Settings& settings, Text text) {
          settings.tracks.subtitles = parse_track_choice(text);
        }},
       {group, "--burn-subtitles", "WHICH",
        "draw these on the frames: a track's number or language, or a file",
        [](Settings& settings, Text text) { settings.tracks.burnt = text; }}});
}

void add_core_option(Table& table, const std::string& name, const std::string& help) {
  const bool is_switch = name == "linear" || name == "lenient";
  OptionEntry entry{
      "Picture", flag_of(name), is_switch ? kSwitchValue : "VALUE", help,
      [name](TypedSettings& settings, Text text) { settings.core_options[name] = text; }};
  if (name == "size") {
    entry.help += "; several, with commas, make a ladder";
    entry.apply = [](TypedSettings& settings, Text text) {
      settings.sizes = split_list(text, ',');
    };
  } else if (name == "enlarge") {
    entry = {
        entry.group, "--no-enlarge", "", "keep the scale of a picture that would be enlarged",
        [name](TypedSettings& settings, Text) { settings.core_options[name] = std::string("0"); }};
  } else if (name == "background") {
    entry.help =
        "what shows through where the output has no alpha (default white, and black in a video)";
    entry.apply = [name](TypedSettings& settings, Text text) {
      settings.core_options[name] = parse_colour(text);
    };
  } else if (name == "profile") {
    entry.help =
        "auto (default: carry the colours' description, or convert them where the type has no "
        "place for it), srgb or ignore";
  } else if (name == "lenient") {
    entry.help = "keep what there is of a film that is cut short, or of a damaged picture";
  } else if (name == "max_pixels") {
    entry.help = "refuse a picture with more pixels than this (default 536870912)";
  } else if (name == "device") {
    entry.help += ", or several with commas, or all";
    entry.apply = [](TypedSettings& settings, Text text) {
      settings.devices = split_list(text, ',');
    };
  }
  if (name == "backend" || name == "device" || name == "threads" || name == "path") {
    entry.group = "Machine";
  }
  table.push_back(entry);
}

void add_picture_options(Table& table) {
#define ADD_CORE_OPTION(name, help) add_core_option(table, #name, help);
  GPUSCALE_FOR_EACH_OPTION(ADD_CORE_OPTION)
  GPUSCALE_FOR_EACH_JPEG_OPTION(ADD_CORE_OPTION)
#undef ADD_CORE_OPTION
  const char* group = "Picture";
  table.insert(
      table.end(),
      {{group, "--no-autorotate", "", "leave the rotation as metadata, and the pixels as stored",
        [](Settings& settings, Text) { settings.scaling.autorotate = false; }}});
}

void add_run_options(Table& table) {
  table.insert(
      table.end(),
      {{"Machine", "--jobs", "N", "files to work on at once (default: to suit the machine)",
        [](Settings& settings, Text text) { settings.jobs = parse_whole(text, 1, kMostThreads); },
        "-j"},
       {"Machine", "--decoders", "N",
        "decoders to split one video over (default: one for each NVDEC engine)",
        [](Settings& settings, Text text) { settings.decoders = parse_whole(text, 1, 64); }},
       {"Reports", "--explain", "", "print the decoder, the plan, each copy and the encoder",
        sets(&Settings::explain)},
       {"Reports", "--json", "", "print a report on each input, as JSON", sets(&Settings::json)},
       {"Reports", "--quiet", "", "show no progress and no warnings", sets(&Settings::quiet),
        "-q"}});
}

void add_questions(Table& table) {
  const auto add = [&](const char* flag, const char* help, void (*answer)(std::ostream&),
                       const char* short_flag = "") {
    table.push_back({"About", flag, "", help,
                     [=](Settings& settings, Text) { settings.answer = answer; }, short_flag});
  };
  add("--devices", "list the GPUs, or say why there is none", print_devices);
  add("--man", "print the man page", print_man_page);
  add("--completion", "print a completion script for bash", print_completion);
  add("--version", "print the version", print_version);
  add("--help", "print the options, with examples", print_help, "-h");
}

}  // namespace

const std::vector<OptionEntry>& option_table() {
  static const Table table = [] {
    Table all;
    add_file_options(all);
    add_picture_options(all);
    add_video_options(all);
    add_track_options(all);
    add_run_options(all);
    add_questions(all);
    return all;
  }();
  return table;
}

}  // namespace gpuscale::cli

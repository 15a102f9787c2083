#include "command/about.hpp"

#include <algorithm>
#include <cctype>
#include <gpuscale/gpuscale.hpp>
#include <set>
#include <string>
#include <vector>

#include "command/option_table.hpp"
#include "command/values.hpp"

namespace gpuscale::cli {
namespace {

constexpr const char* kSummary =
    "scale and convert videos and pictures, on the GPU if there is one";
constexpr const char* kSynopsis = "gpuscale INPUT... [OPTION]... -o OUTPUT";
constexpr const char* kDescription =
    "An input is a file, a folder, or - for standard input. An output gets its name only once it "
    "is whole. It replaces a file only with --overwrite, and never an input.";
constexpr const char* kExitStatus =
    "0 when all went well, 1 when any input failed, and 2 for wrong usage.";

struct Example {
  const char* purpose;
  const char* command;
};

constexpr Example kExamples[] = {
    {"Convert a film, with its sound, subtitles and chapters",
     "gpuscale in.mkv --size 1920x-2 -o out.mp4"},
    {"Make a ladder", "gpuscale in.mkv --size 1920x1080,1280x720,640x360 -o 'out_{height}.mp4'"},
    {"Make thumbnails of a folder",
     "gpuscale photos/ --size 512x512 --fit inside -o 'thumbs/{name}.jpg'"},
    {"Turn HDR into SDR", "gpuscale hdr.mp4 --tonemap auto -o sdr.mp4"},
    {"Save a picture every ten seconds", "gpuscale in.mp4 --fps 0.1 -o 'frames/{frame}.jpg'"},
    {"Scale in a pipe", "gpuscale - --factor 2 -o - <in.y4m >out.y4m"}};

// Each group's options together, in the order in which the groups first appear.
template <class PrintGroup, class PrintOption>
void for_each_option(const PrintGroup& print_group, const PrintOption& print_option) {
  std::vector<std::string> done;
  for (const OptionEntry& first : option_table()) {
    if (std::ranges::count(done, first.group) != 0) continue;
    print_group(done.emplace_back(first.group));
    for (const OptionEntry& entry : option_table()) {
      if (entry.group != first.group) continue;
      std::string usage = entry.short_flag.empty() ? "" : entry.short_flag + ", ";
      usage += entry.flag;
      if (!entry.value_name.empty()) (usage += ' ') += entry.value_name;
      print_option(usage, entry.help);
    }
  }
}

// Goes on from `line`, with the text in a column that starts at `indent`.
void print_wrapped(std::ostream& out, std::string line, size_t indent, const std::string& text) {
  constexpr size_t kWidth = 80;
  for (const std::string& word : split_list(text, ' ')) {
    if (line.size() + 1 + word.size() > kWidth) {
      out << line << '\n';
      line.clear();
    }
    if (!line.empty()) line += ' ';
    line.resize(std::max(line.size(), indent), ' ');
    line += word;
  }
  out << line << '\n';
}

std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    if (letter == '-') escaped += '\\';
    escaped += letter == '\'' ? "\\(aq" : std::string(1, letter);
  }
  return escaped + '\n';
}

// Only the core knows an option's values, so it is asked about each word of the option's help.
std::set<std::string> values_of(const OptionEntry& entry) {
  if (entry.flag == "--codec") return {"h264", "hevc", "vp9", "av1"};
  if (entry.flag == "--deinterlace") return {"auto", "frame", "field", "off"};
  if (entry.flag == "--metadata") return {"safe", "all", "none"};
  std::set<std::string> values;
  if (entry.flag == "--format") {
    for (size_t index = 0; const char* name = gpuscale_output_format_name(index); ++index) {
      const gpuscale_format_info format = describe_format(name);
      const bool is_for_tensors = format.sample != GPUSCALE_SAMPLE_INTEGER && format.depth == 16;
      if (!is_for_tensors) values.insert(name);
    }
  }
  std::string name = entry.flag.substr(2);
  std::ranges::replace(name, '-', '_');
  std::string words = entry.help;
  std::ranges::replace_if(
      words, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  const Options options;
  for (const std::string& word : split_list(words, ' ')) {
    const bool is_name = !word.empty() && std::isalpha(word.front()) != 0;
    if (is_name && gpuscale_options_set(options.get(), name.c_str(), word.c_str()) == GPUSCALE_OK) {
      values.insert(word);
    }
  }
  return values;
}

}  // namespace

void print_version(std::ostream& out) { out << "gpuscale " << gpuscale_version() << '\n'; }

void print_help(std::ostream& out) {
  constexpr size_t kHelpColumn = 26;
  out << "gpuscale: " << kSummary << "\n\nUsage: " << kSynopsis << "\n\n";
  print_wrapped(out, "", 0, kDescription);
  out << "\nExamples:\n";
  for (const Example& example : kExamples) {
    out << "  # " << example.purpose << "\n  " << example.command << '\n';
  }
  for_each_option([&](const std::string& group) { out << '\n'
                                                      << group << ":\n"; },
                  [&](const std::string& usage, const std::string& help) {
                    print_wrapped(out, "  " + usage + ' ', kHelpColumn, help);
                  });
  out << "\nExit status: " << kExitStatus << '\n';
}

void print_man_page(std::ostream& out) {
  out << R"(.TH GPUSCALE 1 "" "gpuscale )" << gpuscale_version() << "\"\n.nh\n.ad l\n"
      << ".SH NAME\ngpuscale \\- " << kSummary << "\n.SH SYNOPSIS\n"
      << roff(kSynopsis) << ".SH DESCRIPTION\n"
      << roff(kDescription) << ".SH OPTIONS\n";
  for_each_option([&](const std::string& group) { out << ".SS " << group << '\n'; },
                  [&](const std::string& usage, const std::string& help) {
                    out << ".TP\n.B " << roff(usage) << roff(help);
                  });
  out << ".SH EXAMPLES\n";
  for (const Example& example : kExamples) {
    out << ".TP\n" << roff(example.purpose) << ".B " << roff(example.command);
  }
  out << ".SH EXIT STATUS\n" << roff(kExitStatus) << ".SH SEE ALSO\n.BR ffmpeg (1)\n";
}

void print_completion(std::ostream& out) {
  out << R"(_gpuscale() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  case ${COMP_WORDS[COMP_CWORD - 1]} in
)";
  for (const OptionEntry& entry : option_table()) {
    const std::set<std::string> values = values_of(entry);
    if (values.empty()) continue;
    out << "    " << entry.flag << ") choices='";
    for (const std::string& value : values) out << value << ' ';
    out << "' ;;\n";
  }
  out << "  esac\n  [[ $word == -* ]] && choices='";
  for (const OptionEntry& entry : option_table()) out << entry.flag << ' ';
  out << R"('
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _gpuscale gpuscale
)";
}

void print_devices(std::ostream& out) {
  try {
    int index = 0;
    for (const gpuscale_gpu_info& gpu : list_gpus()) {
      out << index++ << ": " << gpu.name << ", compute capability " << gpu.compute_major << '.'
          << gpu.compute_minor << ", " << (gpu.memory_bytes >> 20) << " MiB, driver for CUDA "
          << gpu.driver_cuda_version / 1000 << '.' << gpu.driver_cuda_version % 1000 / 10 << '\n';
    }
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_NO_DEVICE) throw;
    out << "No GPU: " << error.what() << '\n';
  }
}

}  // namespace gpuscale::cli

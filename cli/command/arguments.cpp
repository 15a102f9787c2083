#include "command/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "command/option_table.hpp"
#include "command/values.hpp"

namespace gpuscale::cli {
namespace {

using Words = std::vector<std::string>;

// A bare switch gets its value here, because CLI11 would take a file's name for an optional one.
void complete_switches(Words& words) {
  constexpr std::array kValues = {"0", "1", "false", "true"};
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_switch = std::ranges::any_of(option_table(), [&](const OptionEntry& entry) {
      return entry.flag == *word && entry.value_name == kSwitchValue;
    });
    const bool has_value = word + 1 != words.end() && std::ranges::count(kValues, word[1]) != 0;
    if (is_switch && !has_value) *word += "=1";
  }
}

void add_option(CLI::App& app, const OptionEntry& entry, TypedSettings& settings) {
  const std::string names = (entry.short_flag.empty() ? "" : entry.short_flag + ',') + entry.flag;
  if (entry.value_name.empty()) {
    app.add_flag_callback(names, [&] { entry.apply(settings, ""); });
    return;
  }
  const auto apply_each = [&](const Words& values) {
    for (const std::string& value : values) {
      try {
        entry.apply(settings, value);
      } catch (const UsageError& error) {
        throw UsageError("invalid " + entry.flag + " '" + value + "': " + error.what());
      }
    }
    return true;
  };
  app.add_option(names, CLI::callback_t(apply_each))->take_all();
}

[[noreturn]] void refuse_unknown(const std::string& word) {
  Words flags;
  for (const OptionEntry& entry : option_table()) flags.push_back(entry.flag);
  const std::string typed = word.substr(0, word.find('='));
  const std::string nearest = nearest_word(typed, flags);
  throw UsageError("unknown option " + typed +
                   (nearest.empty() ? "; see --help" : "; did you mean " + nearest + '?'));
}

Options parse_rung(std::map<std::string, std::string> typed, const std::string* size) {
  if (size != nullptr) typed["size"] = *size;
  Options options;
  for (const auto& [name, value] : typed) options.set(name, value);
  gpuscale::check(gpuscale_options_check(options.get()));
  return options;
}

// Throws Error if a value is wrong, or if two contradict each other.
void parse_core_options(TypedSettings& settings) {
  for (const std::string& size : settings.sizes) {
    settings.rungs.push_back(parse_rung(settings.core_options, &size));
  }
  settings.options = parse_rung(settings.core_options, nullptr);
  if (settings.rungs.empty()) settings.rungs.push_back(settings.options);

  settings.gpus.all = settings.devices == Words{"all"};
  if (settings.gpus.all) return;
  for (const std::string& device : settings.devices) {
    settings.gpus.indices.push_back(
        static_cast<int>(number_of(Options().set("device", device), "device")));
  }
}

// Frames are labelled before they are deinterlaced, and the scaler then goes by their labels.
void apply_interlaced(Settings& settings) {
  const gpuscale_value interlaced = settings.options.value("interlaced");
  FieldSettings& fields = settings.fields;
  if (interlaced.count == 0 || fields.deinterlace == Deinterlace::kOff) return;
  if (interlaced.numbers[0] == 0) {
    if (fields.deinterlace != Deinterlace::kAuto)
      throw UsageError("--interlaced 0 leaves nothing to deinterlace");
    fields.deinterlace = Deinterlace::kOff;
    return;
  }
  fields.is_always_interlaced = true;
  settings.options.unset("interlaced");
  for (Options& rung : settings.rungs) rung.unset("interlaced");
}

void check_combination(const Settings& settings) {
  if (settings.inputs.empty() && settings.list.empty()) {
    throw UsageError("name an input file or folder; see --help");
  }
  if (settings.discard && !settings.output.empty())
    throw UsageError("give -o or --discard, not both");
  if (!settings.discard && settings.output.empty()) {
    throw UsageError("name an output file with -o; see --help");
  }
  if (settings.json && settings.output == "-") {
    throw UsageError("--json and -o - both need standard output");
  }
  if (!settings.stream_type.empty() && settings.output != "-")
    throw UsageError("--container goes with -o -; a file's type is that of its extension");
  if (!settings.bitrates.empty() && settings.bitrates.size() != settings.rungs.size()) {
    throw UsageError("--bitrate takes one value for each size, and has " +
                     std::to_string(settings.bitrates.size()) + " for " +
                     std::to_string(settings.rungs.size()));
  }
  if (settings.list == "-" && std::ranges::count(settings.inputs, "-") != 0) {
    throw UsageError("--from - and the input - both need standard input");
  }
}

}  // namespace

Settings parse_arguments(int argc, const char* const* argv) {
  TypedSettings settings;
  CLI::App app;
  app.set_help_flag();
  for (const OptionEntry& entry : option_table()) add_option(app, entry, settings);
  // The inputs are what is left over, because CLI11 would take the name [a,b] for a list.
  app.allow_extras();

  const Words all(argv + std::min(argc, 1), argv + argc);
  const auto options_end = std::ranges::find(all, "--");
  Words words(all.begin(), options_end);
  complete_switches(words);
  std::ranges::reverse(words);  // as CLI11 wants them
  try {
    app.parse(words);
    if (settings.answer != nullptr) return settings;
    for (const std::string& word : app.remaining()) {
      if (word.size() > 1 && word.starts_with('-')) refuse_unknown(word);
      settings.inputs.push_back(word);
    }
    parse_core_options(settings);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  if (options_end != all.end())
    settings.inputs.insert(settings.inputs.end(), options_end + 1, all.end());

  if (settings.output == "/dev/null") {
    settings.output.clear();
    settings.discard = true;
  }
  check_combination(settings);
  apply_interlaced(settings);
  if (settings.stream_type.empty())
    settings.stream_type = settings.encoder.codec.empty() ? "y4m" : "mkv";
  return settings;
}

}  // namespace gpuscale::cli

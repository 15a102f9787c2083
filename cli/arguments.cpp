#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace gpuscale::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  gpuscale in.mp4 --factor 2 -o out.mp4
  gpuscale in.mkv --size 1280x-2 --kernel spline36 -o out.mkv
  gpuscale hdr.mp4 --tonemap bt2390 --format yuv420p -o sdr.mp4
  gpuscale photo.jpg --size 512x512 --fit cover --linear -o thumb.png
  gpuscale photo.jpg --format rgb24 -o photo.ppm)";

constexpr std::array kSwitchValues = {"0", "1", "false", "true"};

bool is_switch(const std::string& flag) { return flag == "--linear" || flag == "--lenient"; }

void add_core_option(CLI::App& app, TypedOptions& options, const std::string& name,
                     const char* help, const char* group) {
  const auto set = [&options, name](const std::string& value) { options[name] = value; };
  app.add_option_function<std::string>(flag_of(name), set, help)
      ->type_name(is_switch(flag_of(name)) ? "[0|1]" : "VALUE")
      ->group(group);
}

// A bare switch gets its value here, because CLI11 would take a file's name for an optional one.
// The result is in reverse order, as CLI11 wants it.
std::vector<std::string> words_of(int argc, const char* const* argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  const auto end = std::ranges::find(words, "--");
  for (auto word = words.begin(); word != end; ++word) {
    const bool has_value = word + 1 != end && std::ranges::count(kSwitchValues, word[1]) != 0;
    if (is_switch(*word) && !has_value) *word += "=1";
  }
  std::ranges::reverse(words);
  return words;
}

void add_options(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", std::string("gpuscale ") + gpuscale_version());
  app.add_option("input", arguments.input, "a video or a picture")->type_name("FILE");
  app.add_option("-o,--output", arguments.output, "the file to write; its extension picks the type")
      ->type_name("FILE");
  app.add_flag("--explain", arguments.explain, "print the decoder, the plan and the encoder");
  app.add_flag("--devices", arguments.list_devices, "list the GPUs, or say why there is none");
#define ADD_CORE_OPTION(name, help) add_core_option(app, arguments.options, #name, help, group);
  const char* group = "Picture";
  GPUSCALE_FOR_EACH_OPTION(ADD_CORE_OPTION)
  group = "JPEG input";
  GPUSCALE_FOR_EACH_JPEG_OPTION(ADD_CORE_OPTION)
#undef ADD_CORE_OPTION
  app.add_flag_callback(
         "--no-autorotate", [&arguments] { arguments.autorotate = false; },
         "leave the EXIF orientation as metadata, and the pixels as they are stored")
      ->group(group);
}

}  // namespace

std::string flag_of(std::string option) {
  std::ranges::replace(option, '_', '-');
  return "--" + option;
}

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Scales and converts a video or a picture, on the GPU if there is one.", "gpuscale");
  app.footer(kExamples);
  add_options(app, arguments);
  try {
    app.parse(words_of(argc, argv));
    parse(arguments.options);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  } catch (const Error& error) {
    throw UsageError(error.what());
  }

  if (arguments.list_devices) return arguments;
  if (arguments.input.empty()) throw UsageError("name an input file; see --help");
  if (arguments.output.empty()) throw UsageError("name an output file with -o; see --help");
  return arguments;
}

}  // namespace gpuscale::cli

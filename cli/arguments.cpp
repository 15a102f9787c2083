#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>

namespace gpuscale::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  gpuscale in.mp4 --factor 2 -o out.mp4
  gpuscale in.mkv --size 1280x-2 --kernel spline36 -o out.mkv
  gpuscale photo.jpg --size 800x-1 -o small.png)";

void add_core_option(CLI::App& app, Options& options, const std::string& name, const char* help) {
  std::string flag = "--" + name;
  std::replace(flag.begin(), flag.end(), '_', '-');
  const auto set = [&options, name](const std::string& value) { options.set(name, value); };
  app.add_option_function<std::string>(flag, set, help)->type_name("VALUE")->group("Scaling");
}

void add_options(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", std::string("gpuscale ") + gpuscale_version());
  app.add_option("input", arguments.input, "a video or a picture")->type_name("FILE");
  app.add_option("-o,--output", arguments.output, "the file to write; its extension picks the type")
      ->type_name("FILE");
  app.add_flag("--explain", arguments.explain, "print the decoder, the plan and the encoder");
  app.add_flag("--devices", arguments.list_devices, "list the GPUs, or say why there is none");
#define ADD_CORE_OPTION(name, help) add_core_option(app, arguments.options, #name, help);
  GPUSCALE_FOR_EACH_OPTION(ADD_CORE_OPTION)
#undef ADD_CORE_OPTION
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Scales a video or a picture, on the GPU if there is one.", "gpuscale");
  app.footer(kExamples);
  add_options(app, arguments);
  try {
    app.parse(argc, argv);
    check(gpuscale_options_check(arguments.options.get()));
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

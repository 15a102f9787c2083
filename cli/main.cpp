extern "C" {
#include <libavutil/cpu.h>
}

#include <cstdio>
#include <exception>
#include <iostream>

#include "base/av.hpp"
#include "base/descriptor.hpp"
#include "base/errors.hpp"
#include "batch/batch.hpp"
#include "command/arguments.hpp"
#include "report/console.hpp"

namespace {

constexpr int kExitSuccess = 0;
constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

// libjxl and dav1d print their complaints there, with no way to stop them. std::cerr keeps the
// real one.
void mute_stdio_errors() {
  if (FILE* nowhere = fopencookie(nullptr, "w", {})) stderr = nowhere;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace gpuscale::cli;
  Console console;
  try {
    occupy_standard_descriptors();
    mute_stdio_errors();
    capture_av_log();
    av_cpu_force_count(gpuscale_core_count());
    const Settings settings = parse_arguments(argc, argv);
    if (settings.quiet) console.hide_warnings();
    if (settings.answer != nullptr) settings.answer(std::cout);
    const bool went_well = settings.answer != nullptr || run_batch(settings, console);
    if (!std::cout.flush()) throw FatalError("cannot write to standard output");
    return went_well ? kExitSuccess : kExitFailure;
  } catch (const UsageError& error) {
    console.error(error.what());
    return kExitUsage;
  } catch (const std::exception& error) {
    console.error(message_of(error));
    return kExitFailure;
  }
}

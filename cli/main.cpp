#include <exception>
#include <iostream>

#include "arguments.hpp"
#include "av.hpp"
#include "devices.hpp"
#include "interrupt.hpp"
#include "job.hpp"
#include "messages.hpp"

namespace {

constexpr int kExitSuccess = 0;
constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

}  // namespace

int main(int argc, char** argv) {
  using namespace gpuscale::cli;
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    if (!arguments) return kExitSuccess;
    if (arguments->list_devices) {
      print_devices(std::cout);
      return kExitSuccess;
    }
    capture_av_log();
    catch_interrupts();
    run_job(*arguments);
    return kExitSuccess;
  } catch (const UsageError& error) {
    print_error(error.what());
    return kExitUsage;
  } catch (const std::exception& error) {
    print_error(error.what());
    return kExitFailure;
  }
}

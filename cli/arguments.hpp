#pragma once

#include <filesystem>
#include <gpuscale/gpuscale.hpp>
#include <optional>
#include <stdexcept>

namespace gpuscale::cli {

// The command line is wrong, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Arguments {
  std::filesystem::path input;
  std::filesystem::path output;
  Options options;
  bool explain = false;
  bool list_devices = false;
};

// Empty if the command line asked for the help or the version, which has then been printed.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace gpuscale::cli

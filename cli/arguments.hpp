#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

#include "typed_options.hpp"

namespace gpuscale::cli {

// The command line is wrong, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Arguments {
  std::filesystem::path input;
  std::filesystem::path output;
  TypedOptions options;
  bool autorotate = true;
  bool explain = false;
  bool list_devices = false;
};

// "--pad-color" for "pad_color".
std::string flag_of(std::string option);

// Empty if the command line asked for the help or the version, which has then been printed.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace gpuscale::cli

// Every option of the command, once: the parser, --help, the man page and completion all read it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "command/settings.hpp"

namespace gpuscale::cli {

// The settings while the command line is read. The core's options are parsed only at its end, so
// that --help and an unknown flag come before a wrong value.
struct TypedSettings : Settings {
  std::map<std::string, std::string> core_options;  // without `size` and `device`
  std::vector<std::string> sizes;
  std::vector<std::string> devices;  // indices, or only "all"
};

struct OptionEntry {
  std::string group;
  std::string flag;
  std::string value_name;  // empty for a flag that takes no value
  std::string help;
  std::function<void(TypedSettings&, const std::string&)> apply;  // throws UsageError
  std::string short_flag{};
};

// The value of the core's switches, which may be left out.
constexpr const char* kSwitchValue = "[0|1]";

const std::vector<OptionEntry>& option_table();

}  // namespace gpuscale::cli

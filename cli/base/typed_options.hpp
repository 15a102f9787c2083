#pragma once

#include <algorithm>
#include <gpuscale/gpuscale.hpp>
#include <map>
#include <string>

namespace gpuscale::cli {

// The core's options by name, as text, so that a job can see which were given and add its own.
using TypedOptions = std::map<std::string, std::string>;

inline std::string value_of(const TypedOptions& typed, const std::string& name,
                            const std::string& otherwise = "") {
  const auto option = typed.find(name);
  return option != typed.end() ? option->second : otherwise;
}

// "--pad-color" for "pad_color".
inline std::string flag_of(std::string option) {
  std::ranges::replace(option, '_', '-');
  return "--" + option;
}

// Throws Error if a value is wrong, or if two contradict each other.
inline Options parse(const TypedOptions& typed) {
  Options options;
  for (const auto& [name, value] : typed) options.set(name, value);
  gpuscale::check(gpuscale_options_check(options.get()));
  return options;
}

inline bool is_lenient(const TypedOptions& typed) {
  const std::string value = value_of(typed, "lenient");
  return value == "1" || value == "true";
}

}  // namespace gpuscale::cli

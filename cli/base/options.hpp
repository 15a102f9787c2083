// Short ways to read the core's options, which gpuscale_value describes.
#pragma once

#include <algorithm>
#include <gpuscale/gpuscale.hpp>
#include <string>
#include <string_view>

namespace gpuscale::cli {

// Empty if the option has no value, or one with no name.
inline std::string_view word_of(const Options& options, const std::string& name) {
  const char* word = options.value(name).word;
  return word != nullptr ? word : "";
}

// 0 if the option has no value.
inline double number_of(const Options& options, const std::string& name) {
  return options.value(name).numbers[0];
}

inline bool is_lenient(const Options& options) { return number_of(options, "lenient") != 0; }

// Whether bars or a crop make every picture fill the size.
inline bool fit_fixes_size(const Options& options) {
  const std::string_view fit = word_of(options, "fit");
  return fit == "pad" || fit == "cover";
}

// Whether the size is only a bound, and the picture keeps its shape.
inline bool fit_derives_size(const Options& options) {
  const std::string_view fit = word_of(options, "fit");
  return fit == "inside" || fit == "outside";
}

// "--pad-color" for "pad_color".
inline std::string flag_of(std::string option) {
  std::ranges::replace(option, '_', '-');
  return "--" + option;
}

}  // namespace gpuscale::cli

// The options that bear on a plan's pixels, apart from the kernel, as the reference reads them.
#pragma once

#include <string>
#include <string_view>

#include "support/tags.hpp"

namespace gpuscale::test {

struct Settings {
  // With more options, as in "crop=8x8+2+2 rotate=90". A later value wins.
  Settings with(std::string_view text) const;

  // The option's value, or `absent`.
  std::string text(std::string_view name, std::string_view absent = "") const;

  // 0 if the option is absent.
  double number(std::string_view name) const { return std::stod(text(name, "0")); }

  NamedValues options;  // how to ask the library for them
};

}  // namespace gpuscale::test

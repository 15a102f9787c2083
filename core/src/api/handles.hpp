// What the C API's handles and structs are inside.
#pragma once

#include <memory>
#include <string>

#include "plan/backend.hpp"

// NOLINTBEGIN(readability-identifier-naming): the C header names these
struct gpuscale_options {
  gs::Options values;
};

struct gpuscale_device {
  std::unique_ptr<gs::Backend> backend;
  std::string fallback_reason;
};

struct gpuscale_plan {
  gs::Image source;
  gs::Image output;
  std::string text;
  std::unique_ptr<gs::Runner> runner;
};
// NOLINTEND(readability-identifier-naming)

namespace gs {

// The defaults for NULL. Throws if the options contradict each other.
Options checked_options(const gpuscale_options* options);

// `role` is "source" or "output".
Image checked_image(const gpuscale_image* image, const char* role);

}  // namespace gs

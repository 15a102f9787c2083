#pragma once

#include <iostream>
#include <string_view>

namespace gpuscale::cli {

inline void print_error(std::string_view message) { std::cerr << "gpuscale: " << message << '\n'; }

inline void print_warning(std::string_view message) {
  std::cerr << "gpuscale: warning: " << message << '\n';
}

}  // namespace gpuscale::cli

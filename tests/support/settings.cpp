#include "support/settings.hpp"

namespace gpuscale::test {

Settings Settings::with(std::string_view text) const {
  Settings result = *this;
  for (auto& option : split_pairs(text)) result.options.push_back(std::move(option));
  return result;
}

std::string Settings::text(std::string_view name, std::string_view absent) const {
  std::string found(absent);
  for (const auto& [option, value] : options) {
    if (option == name) found = value;
  }
  return found;
}

}  // namespace gpuscale::test

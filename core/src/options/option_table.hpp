// The options by their names, between text, numbers and Options.
#pragma once

#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "options/options.hpp"

namespace gs {

// A value as gpuscale_value describes it.
struct ParsedValue {
  ParsedValue() = default;
  ParsedValue(std::initializer_list<double> its_numbers, const char* its_word = nullptr);

  std::array<double, 4> numbers{};
  int count = 0;
  const char* word = nullptr;
};

// Options that know which of them were given. A call that throws changes nothing.
class GivenOptions {
 public:
  const Options& values() const { return values_; }

  void set(std::string_view name, std::string_view text);
  void set(std::string_view name, std::span<const double> numbers);
  void unset(std::string_view name);

  bool is_given(std::string_view name) const { return texts_.contains(name); }
  ParsedValue get(std::string_view name) const;

 private:
  Options values_;
  std::map<std::string, std::string, std::less<>> texts_;
};

}  // namespace gs

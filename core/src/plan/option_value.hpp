#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"
#include "plan/options.hpp"

namespace gs {

// The whole of `text` as a number, whatever the locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class Value>
struct Choice {
  const char* name;
  Value value;
};

// An option's text, with readers that refuse it in the same words for every option.
struct OptionValue {
  std::string_view name;
  std::string_view text;

  template <class... Parts>
  Error refusal(const Parts&... expected) const {
    return invalid_argument("invalid ", name, " '", text, "': expected ", expected...);
  }

  template <class Number>
  Number number(Number lowest, Number highest) const {
    const auto parsed = parse_number<Number>(text);
    if (parsed && *parsed >= lowest && *parsed <= highest) return *parsed;
    throw refusal(std::is_integral_v<Number> ? "a whole number" : "a number", " from ", lowest,
                  " to ", highest);
  }

  // The entry whose `name` is the text.
  template <class Table>
  auto one_of(const Table& table) const {
    for (const auto& entry : table) {
      if (entry.name == text) return entry;
    }
    throw invalid_argument("unknown ", name, " '", text, "': expected ",
                           list_of(table, [](const auto& entry) { return entry.name; }));
  }
};

SizeRequest parse_size(const OptionValue& value);
CropRequest parse_crop(const OptionValue& value);
Rgba parse_colour(const OptionValue& value);

}  // namespace gs

// Reads and spells the values of options.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"
#include "options/options.hpp"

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

// A number, or a fraction such as 1/3. Anything else gives 0.
double parse_ratio(std::string_view text);

// One number for all colours, or one for each. Alpha is `for_alpha` unless there is a fourth.
std::array<double, kComponents> parse_channels(const OptionValue& value, double for_alpha);

// The parsers read these back exactly. Numbers that make no such value give text that they refuse.
std::string spell_list(std::span<const double> numbers);
std::string spell_geometry(std::span<const double> numbers);  // of a size or a crop
std::string spell_colour(std::span<const double> numbers);

}  // namespace gs

#include "options/option_text.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>

namespace gs {
namespace {

// Removes and returns what comes before the first separator, or everything.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const size_t end = std::min(text.find_first_of(separators), text.size());
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return taken;
}

constexpr Choice<const char*> kColours[] = {
    {"black", "000000"},   {"white", "ffffff"},        {"gray", "808080"},   {"red", "ff0000"},
    {"green", "008000"},   {"blue", "0000ff"},         {"yellow", "ffff00"}, {"cyan", "00ffff"},
    {"magenta", "ff00ff"}, {"transparent", "00000000"}};

// With no exponent, whose sign would read as a crop's "+".
std::string spell_number(double number) {
  char digits[400];
  return {digits,
          std::to_chars(digits, std::end(digits), number + 0.0, std::chars_format::fixed).ptr};
}

}  // namespace

SizeRequest parse_size(const OptionValue& value) {
  const auto side = [&](std::string_view text) {
    const int length = parse_number<int>(text).value_or(0);
    if (length != 0 && length >= -GPUSCALE_MAX_SIDE && length <= GPUSCALE_MAX_SIDE) return length;
    throw value.refusal("WIDTHxHEIGHT or a square's side, each from 1 to ", GPUSCALE_MAX_SIDE,
                        ", or -1 or -2 to keep the aspect ratio");
  };
  std::string_view rest = value.text;
  if (parse_number<int>(rest) > 0) return {side(rest), side(rest)};
  const int width = side(take_until(rest, "xX"));
  return {width, side(rest)};
}

CropRequest parse_crop(const OptionValue& value) {
  const auto number = [&](std::string_view text, double least) {
    const double parsed = parse_number<double>(text).value_or(-1);
    if (parsed >= least && parsed <= GPUSCALE_MAX_SIDE) return parsed;
    throw value.refusal("WIDTHxHEIGHT or WIDTHxHEIGHT+LEFT+TOP, with sides of 1 or more");
  };
  std::string_view rest = value.text;
  CropRequest crop;
  crop.width = number(take_until(rest, "xX"), 1);
  const bool has_corner = rest.find('+') != std::string_view::npos;
  crop.height = number(take_until(rest, "+"), 1);
  if (has_corner) {
    crop.left = number(take_until(rest, "+"), 0);
    crop.top = number(rest, 0);
  }
  return crop;
}

Rgba parse_colour(const OptionValue& value) {
  std::string lower(value.text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  std::string_view digits = lower;
  for (const std::string_view prefix : {"#", "0x"}) {
    if (lower.starts_with(prefix)) digits.remove_prefix(prefix.size());
  }
  for (const auto& [name, named_digits] : kColours) {
    if (lower == name) digits = named_digits;
  }
  if ((digits.size() != 6 && digits.size() != 8) ||
      digits.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    throw value.refusal("#RRGGBB, #RRGGBBAA, ",
                        list_of(kColours, [](const auto& colour) { return colour.name; }));
  }
  Rgba colour{0, 0, 0, 255};
  for (size_t channel = 0; 2 * channel < digits.size(); ++channel) {
    std::from_chars(digits.data() + 2 * channel, digits.data() + 2 * channel + 2, colour[channel],
                    16);
  }
  return colour;
}

double parse_ratio(std::string_view text) {
  const size_t slash = text.find('/');
  const double numerator = parse_number<double>(text.substr(0, slash)).value_or(0);
  if (slash == std::string_view::npos) return numerator;
  const double denominator = parse_number<double>(text.substr(slash + 1)).value_or(0);
  return denominator > 0 ? numerator / denominator : 0;
}

std::array<double, kComponents> parse_channels(const OptionValue& value, double for_alpha) {
  constexpr double kLargest = 65535;
  const auto refusal = [&] {
    return value.refusal("1, 3 or 4 numbers from ", -kLargest, " to ", kLargest, ", with commas");
  };
  const auto count = std::ranges::count(value.text, ',') + 1;
  if (count == 2 || count > kComponents) throw refusal();

  std::array<double, kComponents> numbers{0, 0, 0, for_alpha};
  std::string_view rest = value.text;
  for (double& number : std::span(numbers).first(count)) {
    number = parse_number<double>(take_until(rest, ",")).value_or(NAN);
    if (!(std::abs(number) <= kLargest)) throw refusal();
  }
  if (count == 1) numbers[1] = numbers[2] = numbers[0];
  return numbers;
}

std::string spell_list(std::span<const double> numbers) {
  std::string text;
  for (const double number : numbers) (text += text.empty() ? "" : ",") += spell_number(number);
  return text;
}

std::string spell_geometry(std::span<const double> numbers) {
  std::string text = spell_list(numbers);
  std::ranges::replace(text, ',', '+');
  if (numbers.size() > 1) text[text.find('+')] = 'x';
  return text;
}

std::string spell_colour(std::span<const double> numbers) {
  std::string text = "#";
  for (const double number : numbers) {
    if (!(number >= 0 && number <= 255 && number == std::floor(number)))
      return concat("(", spell_list(numbers), ")");
    for (const int shift : {4, 0})
      text += "0123456789abcdef"[static_cast<int>(number) >> shift & 15];
  }
  return text;
}

}  // namespace gs

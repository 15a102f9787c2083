#include "report/console.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <iostream>
#include <utility>

namespace gpuscale::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string line_of(const char* start, std::string_view message) {
  return start + printable(message) + '\n';
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string shown;
  const auto* next = reinterpret_cast<const uint8_t*>(text.data());
  for (const uint8_t* end = next + text.size(); next != end;) {
    const uint8_t* start = next;
    int32_t letter = 0;
    if (av_utf8_decode(&letter, &next, end, 0) >= 0 && !is_control(letter)) {
      shown.append(start, next);
      continue;
    }
    shown += {'\\', 'x', kDigits[*start / 16], kDigits[*start % 16]};
    next = start + 1;
  }
  return shown;
}

void Console::error(std::string_view message) { print(line_of("gpuscale: ", message), false); }

void Console::warning(std::string_view message) {
  if (!hides_warnings_) print(line_of("gpuscale: warning: ", message), false);
}

void Console::print(std::string_view text, bool to_standard_output) {
  const std::scoped_lock lock(mutex_);
  if (!status_.empty()) std::cerr << kEraseLine;
  (to_standard_output ? std::cout : std::cerr) << text << std::flush;
  std::cerr << status_;
}

void Console::show_status(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (!status_.empty() || !line.empty()) std::cerr << std::string(kEraseLine) + line;
  status_ = std::move(line);
}

}  // namespace gpuscale::cli

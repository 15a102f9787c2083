#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace gpuscale::cli {

// Also those that reverse the order of the text that follows.
constexpr bool is_control(int32_t letter) {
  return letter < ' ' || (letter >= 0x7f && letter <= 0x9f) ||
         (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

// With escapes for all that a terminal might obey, which a file's name may hold, and for bytes that
// are not UTF-8.
std::string printable(std::string_view text);

// Standard output and error, shared by all threads, with a status line that stays below the rest.
class Console {
 public:
  // One printable line each.
  void error(std::string_view message);
  void warning(std::string_view message);
  void hide_warnings() { hides_warnings_ = true; }

  void print(std::string_view text, bool to_standard_output);

  // Only for a terminal. An empty line takes it away.
  void show_status(std::string line);

 private:
  std::mutex mutex_;
  std::string status_;
  bool hides_warnings_ = false;
};

}  // namespace gpuscale::cli

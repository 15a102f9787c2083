#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace gpuscale::cli {

// Passes on a system call's result, unless that is -1. Then it throws "`failure`: cause".
template <class Result>
Result check_errno(Result result, const std::string& failure) {
  if (result == -1) throw std::system_error(errno, std::generic_category(), failure);
  return result;
}

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ != -1) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// A closed standard descriptor's number would go to the next file that is opened, and messages
// would end up in that. Each is opened the wrong way round, so that using it still fails.
inline void occupy_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) != -1) continue;
    check_errno(open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY),
                "cannot open /dev/null");
  }
}

}  // namespace gpuscale::cli

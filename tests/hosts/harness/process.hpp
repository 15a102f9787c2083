// Runs the programs that were built beside the tests.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

namespace gpuscale::test {

// The folder that holds bin/ and share/.
std::filesystem::path build_folder();

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& bytes);

// Leaves out empty parts.
std::vector<std::string> split(const std::string& text, char separator);

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  ((text += parts), ...);
  return text;
}

size_t count_lines_with(const std::string& text, const std::string& part);

struct Outcome {
  std::string command;
  int exit_code;  // minus the signal, if one ended the program
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

class Process {
 public:
  // Starts `words[0]`, from bin/ unless its path is whole, in `folder`. `environment` holds
  // NAME=value, and overrides our own.
  Process(std::vector<std::string> words, const std::filesystem::path& folder,
          std::vector<std::string> environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool is_running() const;
  void send(int signal) const;
  Outcome wait();

 private:
  std::string command_;
  std::filesystem::path out_path_;
  std::filesystem::path err_path_;
  pid_t id_ = 0;
};

}  // namespace gpuscale::test

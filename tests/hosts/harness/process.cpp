#include "hosts/harness/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <memory>
#include <sstream>
#include <system_error>
#include <utility>

namespace gpuscale::test {
namespace fs = std::filesystem;
namespace {

void check_posix(int error, const std::string& what) {
  if (error != 0) throw std::system_error(error, std::generic_category(), what);
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

fs::path build_folder() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

size_t count_lines_with(const std::string& text, const std::string& part) {
  return std::ranges::count_if(split(text, '\n'), [&](const std::string& line) {
    return line.find(part) != std::string::npos;
  });
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << "$ " << outcome.command << "\nexit code " << outcome.exit_code << '\n'
             << outcome.out << outcome.err;
}

Process::Process(std::vector<std::string> words, const fs::path& folder,
                 std::vector<std::string> environment)
    : out_path_(folder.string() + ".out"), err_path_(folder.string() + ".err") {
  for (const std::string& word : words) command_ += word + ' ';
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string inherited = *entry;
    const std::string name = inherited.substr(0, inherited.find('=') + 1);
    const auto overrides = [&](const std::string& given) { return given.starts_with(name); };
    if (std::ranges::none_of(environment, overrides)) environment.push_back(inherited);
  }

  posix_spawn_file_actions_t actions;
  check_posix(posix_spawn_file_actions_init(&actions), command_);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  const auto redirect = [&](int descriptor, const fs::path& path, int flags) {
    check_posix(posix_spawn_file_actions_addopen(&actions, descriptor, path.c_str(), flags, 0600),
                command_);
  };
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, out_path_, O_WRONLY | O_CREAT | O_TRUNC);
  redirect(STDERR_FILENO, err_path_, O_WRONLY | O_CREAT | O_TRUNC);
  check_posix(posix_spawn_file_actions_addchdir_np(&actions, folder.c_str()), command_);

  const fs::path program = build_folder() / "bin" / words.front();
  check_posix(posix_spawn(&id_, program.c_str(), &actions, nullptr, c_strings(words).data(),
                          c_strings(environment).data()),
              command_);
}

Process::~Process() {
  if (id_ != 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
  std::error_code ignored;
  fs::remove(out_path_, ignored);
  fs::remove(err_path_, ignored);
}

bool Process::is_running() const {
  siginfo_t ended{};
  check_posix(waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 ? 0 : errno, command_);
  return ended.si_pid == 0;
}

void Process::send(int signal) const { check_posix(kill(id_, signal) == 0 ? 0 : errno, command_); }

Outcome Process::wait() {
  int status = 0;
  check_posix(waitpid(std::exchange(id_, 0), &status, 0) < 0 ? errno : 0, command_);
  return {command_, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read_file(out_path_), read_file(err_path_)};
}

}  // namespace gpuscale::test

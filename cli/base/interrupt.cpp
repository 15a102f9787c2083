#include "base/interrupt.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/errors.hpp"

namespace gpuscale::cli {
namespace {

constexpr std::chrono::seconds kGrace(2);

std::atomic<bool> interrupted = false;
std::atomic<bool> is_recording = false;
std::atomic<bool> is_recording_stopped = false;
sem_t wakes_watchdog;  // the only kind of wait that a signal handler may end

// What the watchdog has to do before it ends the process.
struct Duties {
  std::mutex mutex;
  std::list<std::string> paths;
  std::function<void()> last_words;
};

// Never destroyed, because the watchdog may still run while the process exits.
Duties& duties() {
  static auto* const all = new Duties;
  return *all;
}

void remove_whole(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void note_interrupt(int signal) {
  if (signal == SIGINT && is_recording && !is_recording_stopped.exchange(true)) return;
  interrupted = true;
  sem_post(&wakes_watchdog);
}

[[noreturn]] void watch() {
  while (!interrupted) sem_wait(&wakes_watchdog);
  std::this_thread::sleep_for(kGrace);
  const std::scoped_lock lock(duties().mutex);
  for (const std::string& path : duties().paths) remove_whole(path);
  if (duties().last_words) {
    // On a thread of their own, since nobody may be reading them.
    static const auto said = std::async(std::launch::async, duties().last_words);
    said.wait_for(kGrace / 4.0);
  }
  dprintf(STDERR_FILENO, "%sgpuscale: interrupted\n", isatty(STDERR_FILENO) != 0 ? "\n" : "");
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

void catch_interrupts() {
  if (sem_init(&wakes_watchdog, 0, 0) != 0) throw std::system_error(errno, std::generic_category());
  std::thread(watch).detach();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A shell starts its background jobs deaf to Ctrl-C, and they should stay so.
    if (std::signal(signal, note_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A closed pipe or a limit on the file's size then fails the write, as a full disk does.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

bool is_interrupted() { return interrupted; }

void throw_if_interrupted() {
  if (interrupted) throw FatalError("interrupted");
}

LiveRecording::LiveRecording() { is_recording = true; }

LiveRecording::~LiveRecording() { is_recording = false; }

bool LiveRecording::is_stopped() { return is_recording_stopped; }

LastWords::LastWords(std::function<void()> say) {
  const std::scoped_lock lock(duties().mutex);
  duties().last_words = std::move(say);
}

LastWords::~LastWords() {
  const std::scoped_lock lock(duties().mutex);
  duties().last_words = nullptr;
}

TemporaryName::TemporaryName(const std::string& path) {
  const std::scoped_lock lock(duties().mutex);
  entry_ = duties().paths.insert(duties().paths.end(), path);
}

TemporaryName::~TemporaryName() {
  remove_whole(*entry_);
  const std::scoped_lock lock(duties().mutex);
  duties().paths.erase(entry_);
}

}  // namespace gpuscale::cli

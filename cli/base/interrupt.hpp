// Turns Ctrl-C into an exception, so that destructors remove what is half written.
#pragma once

#include <functional>
#include <list>
#include <string>

namespace gpuscale::cli {

// After SIGINT, SIGTERM or SIGHUP, throw_if_interrupted() throws. If the process has not ended two
// seconds later, as when it waits to write to a pipe, its temporary files are removed and it is
// ended.
void catch_interrupts();

bool is_interrupted();
void throw_if_interrupted();

// While one lives, the first Ctrl-C only asks for the input to end, so that the output is finished.
class LiveRecording {
 public:
  LiveRecording();
  LiveRecording(const LiveRecording&) = delete;
  LiveRecording& operator=(const LiveRecording&) = delete;
  ~LiveRecording();

  static bool is_stopped();
};

// What is to be done if the process is ended by force while this lives. There may be one.
class LastWords {
 public:
  explicit LastWords(std::function<void()> say);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();
};

// Of a file or a folder, which is removed when this goes or the process is ended, unless it was
// renamed.
class TemporaryName {
 public:
  explicit TemporaryName(const std::string& path);
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  [[nodiscard]] const std::string& path() const { return *entry_; }

 private:
  std::list<std::string>::iterator entry_;
};

}  // namespace gpuscale::cli

#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <string>

#include "base/interrupt.hpp"
#include "report/console.hpp"
#include "report/record.hpp"

namespace gpuscale::cli {

// One JSON object on standard output, written as the inputs end so that none has to be kept.
class JsonReport {
 public:
  explicit JsonReport(Console& console);
  JsonReport(const JsonReport&) = delete;
  JsonReport& operator=(const JsonReport&) = delete;

  // Closes the object, so that it is whole after an interrupt too.
  ~JsonReport() { close(); }

  void add(const Record& record);

 private:
  void close();

  Console& console_;
  std::mutex mutex_;
  std::string held_;                // the latest line, until it is known whether a comma follows
  std::array<size_t, 3> counts_{};  // by status
  bool is_closed_ = false;
  LastWords if_ended_by_force_;
};

}  // namespace gpuscale::cli

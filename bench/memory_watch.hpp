#pragma once

#include <unistd.h>

#include <fstream>
#include <functional>
#include <optional>

#include "report.hpp"

namespace gpuscale::bench {

constexpr double kMebibyte = 1 << 20;

inline double resident_mebibytes() {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / kMebibyte;
}

// Prints the memory in use after a hundredth, a tenth and all of the frames.
inline void watch_memory(const std::string& title, int frames,
                         const std::function<void()>& run_frame,
                         const std::function<std::optional<double>()>& device_mebibytes) {
  print_heading(title, {"Frames", "Host MiB", "Device MiB"});
  int done = 0;
  for (const int mark : {frames / 100, frames / 10, frames}) {
    for (; done < mark; ++done) run_frame();
    print_row({std::to_string(done), figure(resident_mebibytes()), figure(device_mebibytes())});
  }
}

}  // namespace gpuscale::bench

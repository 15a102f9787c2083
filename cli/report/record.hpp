#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuscale::cli {

// What became of one input.
struct Record {
  enum class Status { kDone, kSkipped, kFailed };

  struct Output {
    std::string path;  // numbered pictures keep their {frame}
    int width;
    int height;
    std::string format;
    std::string encoder;
    std::string why_not_nvenc;
  };

  std::string input;
  Status status = Status::kDone;
  std::string error;
  std::vector<std::string> warnings;
  std::vector<Output> outputs;
  std::string device;
  std::string decoder;
  int64_t frames = 0;
  int64_t segments = 1;  // that were decoded apart
  double seconds = 0;
};

}  // namespace gpuscale::cli

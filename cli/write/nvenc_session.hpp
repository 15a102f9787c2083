#pragma once

#include <functional>
#include <memory>

#include "write/encoder.hpp"

namespace gpuscale::cli {

// A GeForce allows only a few encoders at once, for all processes. This keeps a place among them,
// from the trial that shows that NVENC takes a job until the job ends.
class NvencSession {
 public:
  using Open = std::function<std::unique_ptr<Encoder>()>;

  // Throws what `open_trial` throws.
  explicit NvencSession(const Open& open_trial);
  NvencSession(const NvencSession&) = delete;
  NvencSession& operator=(const NvencSession&) = delete;
  ~NvencSession();

  // Closes the trial and opens the real encoder. If another process takes the place in between, it
  // waits for the next.
  std::unique_ptr<Encoder> hand_over(const Open& open);

  // In this process.
  static int count();

  // Sleeps for as long as is worth it between two tries.
  static void pause();

 private:
  std::unique_ptr<Encoder> trial_;
};

bool is_lack_of_sessions(const AvError& error);

}  // namespace gpuscale::cli

#include "write/nvenc_session.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "base/interrupt.hpp"

namespace gpuscale::cli {
namespace {

std::mutex opening;  // so that no trial takes a place that is being handed over
std::atomic<int> sessions = 0;

}  // namespace

NvencSession::NvencSession(const Open& open_trial) {
  const std::scoped_lock lock(opening);
  trial_ = open_trial();
  ++sessions;
}

NvencSession::~NvencSession() {
  trial_.reset();
  --sessions;
}

std::unique_ptr<Encoder> NvencSession::hand_over(const Open& open) {
  for (;; pause()) {
    const std::scoped_lock lock(opening);
    trial_.reset();
    try {
      return open();
    } catch (const AvError& error) {
      if (!is_lack_of_sessions(error)) throw;
    }
  }
}

int NvencSession::count() { return sessions; }

void NvencSession::pause() {
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  throw_if_interrupted();
}

// Drivers have said it in these two ways.
bool is_lack_of_sessions(const AvError& error) {
  return error.cause().starts_with("OpenEncodeSessionEx failed: out of memory") ||
         error.cause().starts_with("OpenEncodeSessionEx failed: incompatible client key");
}

}  // namespace gpuscale::cli

#include "interrupt.hpp"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace gpuscale::cli {
namespace {

std::atomic<bool> interrupted = false;

void note_interrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell starts its background jobs deaf to Ctrl-C, and they should stay so.
    if (std::signal(signal, note_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void throw_if_interrupted() {
  if (interrupted) throw std::runtime_error("interrupted");
}

}  // namespace gpuscale::cli

#include "api/boundary.hpp"

#include <cstdio>

namespace gs {
namespace {

// Fixed, so that reporting cannot fail even when memory has run out.
thread_local char last_error[1024];

}  // namespace

gpuscale_status report_current_exception() noexcept {
  const Failure failure = current_failure();
  std::snprintf(last_error, sizeof last_error, "%s", failure.message);
  return failure.status;
}

}  // namespace gs

const char* gpuscale_last_error() { return gs::last_error; }

const char* gpuscale_version() { return GPUSCALE_VERSION; }

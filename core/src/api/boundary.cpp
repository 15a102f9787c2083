#include "api/boundary.hpp"

#include <cstdio>
#include <new>

namespace gs {
namespace {

// Fixed, so that reporting cannot fail even when memory has run out.
thread_local char last_error[1024];

gpuscale_status report(gpuscale_status status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

}  // namespace

gpuscale_status report_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(GPUSCALE_ERROR_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return report(GPUSCALE_ERROR_INTERNAL, error.what());
  } catch (...) {
    return report(GPUSCALE_ERROR_INTERNAL, "unknown exception");
  }
}

}  // namespace gs

const char* gpuscale_last_error() { return gs::last_error; }

const char* gpuscale_version() { return GPUSCALE_VERSION; }

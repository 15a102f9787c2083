#pragma once

#include <gpuscale/gpuscale.h>

#include <new>
#include <stdexcept>
#include <string>

#include "base/text.hpp"

namespace gs {

// The C API turns this into a status and a message.
class Error : public std::runtime_error {
 public:
  Error(gpuscale_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  gpuscale_status status() const { return status_; }

 private:
  gpuscale_status status_;
};

template <class... Parts>
Error invalid_argument(const Parts&... parts) {
  return {GPUSCALE_ERROR_INVALID_ARGUMENT, concat(parts...)};
}

template <class... Parts>
Error unsupported(const Parts&... parts) {
  return {GPUSCALE_ERROR_UNSUPPORTED, concat(parts...)};
}

template <class... Parts>
Error no_device(const Parts&... parts) {
  return {GPUSCALE_ERROR_NO_DEVICE, concat(parts...)};
}

template <class... Parts>
Error damaged(const Parts&... parts) {
  return {GPUSCALE_ERROR_DAMAGED, concat(parts...)};
}

// What a catch block has caught. The message lives as long as the exception.
struct Failure {
  gpuscale_status status;
  const char* message;
};

inline Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc&) {
    return {GPUSCALE_ERROR_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& error) {
    return {GPUSCALE_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {GPUSCALE_ERROR_INTERNAL, "unknown exception"};
  }
}

}  // namespace gs

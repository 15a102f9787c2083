// Checks that a call fails with the right status, and with one line that names the cause.
#pragma once

#include <gpuscale/gpuscale.h>
#include <gtest/gtest.h>

#include <functional>
#include <string_view>

namespace gpuscale::test {

// For the result of the latest C call. The message must hold `cause`.
testing::AssertionResult failed_with(gpuscale_status expected, gpuscale_status actual,
                                     std::string_view cause = "");

// For the C++ wrapper.
testing::AssertionResult throws(gpuscale_status expected, const std::function<void()>& call,
                                std::string_view cause = "");

inline testing::AssertionResult is_invalid(gpuscale_status actual, std::string_view cause = "") {
  return failed_with(GPUSCALE_ERROR_INVALID_ARGUMENT, actual, cause);
}

}  // namespace gpuscale::test

#include "core/harness/refusal.hpp"

#include <gpuscale/gpuscale.hpp>

namespace gpuscale::test {

testing::AssertionResult failed_with(gpuscale_status expected, gpuscale_status actual,
                                     std::string_view cause) {
  if (actual == GPUSCALE_OK) return testing::AssertionFailure() << "the call succeeded";
  const std::string_view message = gpuscale_last_error();
  auto failure = testing::AssertionFailure() << '"' << message << "\" ";
  if (actual != expected) return failure << "has status " << actual << ", not " << expected;
  if (message.empty() || message.find('\n') != message.npos) return failure << "is not one line";
  if (message.find(cause) == message.npos) return failure << "does not name " << cause;
  return testing::AssertionSuccess();
}

testing::AssertionResult throws(gpuscale_status expected, const std::function<void()>& call,
                                std::string_view cause) {
  try {
    call();
  } catch (const Error& error) {
    return failed_with(expected, error.status(), cause);
  }
  return failed_with(expected, GPUSCALE_OK);
}

}  // namespace gpuscale::test

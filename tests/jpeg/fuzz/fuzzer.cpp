// libFuzzer's entry point. scripts/fuzz.sh builds and runs it.
#include "jpeg/fuzz/check.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  gpuscale::test::check_against_libjpeg({data, size});
  return 0;
}

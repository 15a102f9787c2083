#!/usr/bin/env bash
# Builds the library, FFmpeg and the CLI under a sanitizer, into build-address or build-thread, and
# runs the tests there. `address` includes UBSan.
#   sanitize.sh address|thread [CMAKE_ARGUMENT]...     after setup.sh, which installs the packages
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

case ${1:-} in
  address) sanitizers=address,undefined ;;
  thread) sanitizers=thread ;;
  *)
    echo "usage: sanitize.sh address|thread [CMAKE_ARGUMENT]..." >&2
    exit 2
    ;;
esac
build=build-$1
shift

cmake -S . -B "$build" -G Ninja -DGPUSCALE_SANITIZE="$sanitizers" "$@"
cmake --build "$build"

# A report must not look like the exit code that a test of a failure expects. Some tests ask for
# more memory than there is.
export ASAN_OPTIONS=exitcode=66:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=66:print_stacktrace=1
export LSAN_OPTIONS="print_suppressions=0:suppressions='$PWD/tests/known-leaks.txt'"
export TSAN_OPTIONS="halt_on_error=1:allocator_may_return_null=1:suppressions='$PWD/tests/known-races.txt'"
# The tests that are left out link ordinary programs to the library.
ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)" \
  --exclude-regex '^(Package|Samples)\.'

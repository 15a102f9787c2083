#!/usr/bin/env bash
# Builds gpuscale and runs its tests. Arguments go to CMake, as in setup.sh.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/setup.sh "$@"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)"

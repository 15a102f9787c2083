#!/usr/bin/env bash
# Builds gpuscale and runs its tests. Arguments are those of setup.sh.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/setup.sh "$@"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" \
  --label-exclude release

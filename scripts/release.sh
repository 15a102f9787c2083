#!/usr/bin/env bash
# Checks what .ci/run leaves out: every GPU architecture, the packages and the sanitizers. It leaves
# the packages in build/packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/test.sh --vapoursynth --aviutl -DGPUSCALE_WERROR=ON -UGPUSCALE_CUDA_ARCHITECTURES
ctest --test-dir build --output-on-failure --no-tests=error --label-regex release
scripts/lint.sh
for sanitizer in address thread; do
  scripts/sanitize.sh $sanitizer -DGPUSCALE_CUDA_ARCHITECTURES=90
done
scripts/wheel.sh build/packages
cpack --config build/CPackConfig.cmake -B build/packages

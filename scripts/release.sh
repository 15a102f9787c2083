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
# A newer GPU runs these from their PTX. A T4 has 64 KiB of shared memory, and a GeForce 99.
for gpu in 75:64 80:99; do
  folder=build-${gpu%:*}
  cmake -S . -B "$folder" -G Ninja -DGPUSCALE_FFMPEG=OFF -DGPUSCALE_CUDA_ARCHITECTURES="${gpu%:*}"
  cmake --build "$folder"
  for shared_kib in "${gpu#*:}" 1024; do
    GPUSCALE_SHARED_KIB=$shared_kib ctest --test-dir "$folder" --output-on-failure --no-tests=error \
      --label-exclude release
  done
done
scripts/wheel.sh build/packages
cpack --config build/CPackConfig.cmake -B build/packages

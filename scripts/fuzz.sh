#!/usr/bin/env bash
# Fuzzes one part under the address and undefined-behaviour sanitizers. It needs no GPU. Inputs and
# findings stay in build-fuzz, and a later run goes on from them.
#   fuzz.sh cube|jpeg|options|plan [LIBFUZZER_OPTION]...     for 10 minutes, or -max_total_time=SECONDS
#   build-fuzz/bin/fuzz_plan FILE                       repeats a finding
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

part=${1:-}
case $part in
  jpeg) longest=4096 ;;
  cube | options) longest=256 ;;
  plan) longest=64 ;;
  *)
    echo "usage: fuzz.sh cube|jpeg|options|plan [LIBFUZZER_OPTION]..." >&2
    exit 2
    ;;
esac
shift

scripts/install-packages.sh clang cmake libclang-rt-dev libcli11-dev libgmock-dev libgtest-dev \
  libhwy-dev libjpeg-dev liblcms2-dev libzimg-dev ninja-build pkg-config
# No kernel runs, so those for one GPU will do.
CC=clang CXX=clang++ cmake -S . -B build-fuzz -G Ninja -DGPUSCALE_FFMPEG=OFF \
  -DGPUSCALE_CUDA_ARCHITECTURES=90 -DGPUSCALE_SANITIZE=address,undefined,fuzzer-no-link
cmake --build build-fuzz --target "fuzz_$part"

inputs=$PWD/build-fuzz/inputs/$part
mkdir -p "$inputs"
if [[ $part == jpeg ]]; then
  (cd "$inputs" && ../../bin/write_jpeg_seeds)
  if [[ -n ${GPUSCALE_CORPUS:-} ]]; then
    find "$GPUSCALE_CORPUS/jpeg" -type f -size "-${longest}c" -exec cp -f -t "$inputs" {} +
  fi
elif [[ $part == cube ]]; then
  printf 'LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\nDOMAIN_MAX 1 1 2\n' >"$inputs/both"
  printf '%s 0 1\n' {0..9} >>"$inputs/both"
elif [[ $part == options ]]; then
  for seed in size=640x-2 factor=1/3 crop=64.5x48+1+2 'pad_color=#ff000080' fit=cover format=p010le; do
    echo "$seed" >"$inputs/${seed%=*}"
  done
fi
"build-fuzz/bin/fuzz_$part" -max_total_time=600 -max_len="$longest" -len_control=0 -timeout=30 \
  -artifact_prefix="build-fuzz/$part-" "$@" "$inputs"

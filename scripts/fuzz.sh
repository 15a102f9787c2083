#!/usr/bin/env bash
# Fuzzes the JPEG decoder against libjpeg-turbo, under the address and undefined-behaviour
# sanitizers. It needs no GPU. Inputs and findings stay in build/fuzz, and a later run goes on from
# them. With GPUSCALE_CORPUS set, the small files there are seeds too.
#   fuzz.sh [LIBFUZZER_OPTION]...     for 5 minutes, or as -max_total_time=SECONDS says
#   build/fuzz/fuzzer FILE            repeats a finding
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/install-packages.sh clang libclang-rt-dev libjpeg-dev make

out=build/fuzz
longest=4096
mkdir -p "$out/inputs"
make --silent --jobs "$(nproc)" --file tests/jpeg/fuzz/Makefile OUT="$out"

(cd "$out/inputs" && ../write_seeds)
if [[ -n ${GPUSCALE_CORPUS:-} ]]; then
  find "$GPUSCALE_CORPUS/jpeg" -type f -size "-${longest}c" -exec cp -f -t "$out/inputs" {} +
fi
"$out/fuzzer" -max_total_time=300 -max_len="$longest" -timeout=10 -artifact_prefix="$out/" \
  "$@" "$out/inputs"

#!/usr/bin/env bash
# Writes the golden frames anew with the CPU back end, and checks each against the reference.
# A source is rendered only if it is missing, because another encoder release gives other pixels.
set -euo pipefail
golden=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
bin=$golden/../../build/bin
"$golden/../../scripts/setup.sh"

# render NAME LAVFI_SOURCE [ENCODER_OPTION...]
render() {
  local file=$golden/sources/$1 source=$2
  shift 2
  [[ -f $file ]] || "$bin/ffmpeg" -v error -f lavfi -i "$source" -frames:v 1 "$@" "$file"
}

mkdir -p "$golden/sources"
render card.h264 testsrc2=s=96x64 -c:v libx264 -crf 10
render card10.hevc testsrc2=s=160x144,format=yuv420p10le -c:v libx265 -crf 10 \
  -x265-params log-level=error:info=0
render card.png testsrc=s=61x45 -update 1

GPUSCALE_REGENERATE_GOLDEN=$golden "$bin/gpuscale_host_tests" --gtest_filter='*/GoldenFrame.*'

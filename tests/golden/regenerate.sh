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
# Mild colours, so that no channel comes near black, where back ends may differ by several codes.
render ramps_hdr10.hevc "nullsrc=s=160x144,format=yuv420p10le,geq=200+600*X/W:512+24*sin(Y/12):512+24*cos(Y/12),\
setparams=range=tv:colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084:chroma_location=topleft" \
  -c:v libx265 -crf 10 -x265-params log-level=error:info=0:max-cll=1500,400
# A white disc on green that is nearly transparent, for the same reason.
render disc.png "nullsrc=s=64x48,format=gbrap,\
geq=r='255*lt(hypot(X-32,Y-24),18)':g=255:b='255*lt(hypot(X-32,Y-24),18)':a='64+191*lt(hypot(X-32,Y-24),18)'" \
  -pix_fmt rgba -update 1

GPUSCALE_REGENERATE_GOLDEN=$golden "$bin/gpuscale_host_tests" --gtest_filter='*/GoldenFrame.*'

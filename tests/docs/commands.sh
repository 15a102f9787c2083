#!/usr/bin/env bash
# Runs, as typed, each `ffmpeg` and `gpuscale` command that the manual shows and that needs no GPU.
#   commands.sh BIN_DIR
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$1:$PATH
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p "$work/inputs/photos"
cd "$work/inputs"

# make_clip SECONDS OUTPUT_ARGUMENT...: a frame every ten seconds, so that an excerpt can be late.
make_clip() {
  ffmpeg -nostdin -v error -f lavfi -i "testsrc2=s=128x72:r=0.1:d=$1" "${@:2}"
}
for clip in in.mp4 sd.mp4 in.y4m; do make_clip 120 "$clip"; done
printf '1\n00:00:00,000 --> 00:00:15,000\nText\n' >text.srt
make_clip 120 -f lavfi -i sine=d=1 -i text.srt -metadata:s language=eng -c:a aac in.mkv
for clip in hdr.mkv hdr.mp4; do
  make_clip 20 -vf setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc \
    -pix_fmt yuv420p10 "$clip"
done
make_clip 20 -c:v mjpeg camera.avi
make_clip 20 'photos/%d.jpg'
vips copy photos/1.jpg IMG_1.HEIC
vips copy photos/1.jpg scan.tif

mapfile -t commands < <(sed -nE 's/^    ((ffmpeg|gpuscale) .*)/\1/p' "$root"/README.md "$root"/docs/*.md |
  grep -v -e -hwaccel | sort -u)
((${#commands[@]} > 10))
for command in "${commands[@]}"; do
  echo "$command"
  cp -r "$work/inputs" "$work/run"
  (cd "$work/run" && bash -c "$command" </dev/null 2>"$work/log") || {
    cat "$work/log"
    exit 1
  }
  if diff -rq "$work/inputs" "$work/run" >/dev/null; then
    echo "That wrote nothing"
    exit 1
  fi
  rm -r "$work/run"
done

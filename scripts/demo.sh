#!/usr/bin/env bash
# Builds the programs for this machine, then doubles the size of FILE, or of a clip that this renders.
#   demo.sh [FILE]
set -euo pipefail

if (($# > 1)) || [[ $# == 1 && ! -f $1 ]]; then
  echo "usage: demo.sh [FILE], where FILE is a video or a picture that exists" >&2
  exit 2
fi

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$root/build/bin
results=$root/build/demo
"$root/scripts/setup.sh" --demo
mkdir -p "$results"

input=${1:-$results/clip.mp4}
if (($# == 0)); then
  "$bin/ffmpeg" -v error -y -f lavfi -i testsrc2=s=640x360:r=30:d=3 -f lavfi -i sine=d=3 "file:$input"
fi

name=$(basename -- "$input")
case ${name,,} in
  *.jpg | *.jpeg | *.png | *.webp | *.tif | *.tiff | *.bmp | *.ppm) extension=png ;;
  *) extension=mp4 ;;
esac
output=$results/${name%.*}_2x.$extension

"$bin/gpuscale" --factor 2 --explain --overwrite -o "$output" -- "$input"
echo "The result is $output"

#!/usr/bin/env bash
# Times 512-pixel JPEG thumbnails of a folder of PNG, of TIFF, of HEIC and of WebP. Each has 200
# files, or COUNT, which libvips makes from the photographs.
#   [COUNT=N] stills.sh PHOTOGRAPH...
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

: "${1:?usage: stills.sh PHOTOGRAPH...}"
count=${COUNT:-200}

for type in png tif heic webp; do
  copies=()
  for photo in "$@"; do
    copies+=("$folder/${#copies[@]}.$type")
    if [[ $type == tif ]]; then settings='[compression=lzw]'; else settings=; fi
    vips copy "$photo" "${copies[-1]}$settings"
  done
  echo -e "\n$type"
  time_thumbnails "$count" "${copies[@]}"
done

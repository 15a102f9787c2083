#!/usr/bin/env bash
# Times a training loader's step on 256 JPEGs near 500x375, made from the photographs in turn.
#   loader.sh PHOTO...
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

: "${1:?usage: loader.sh PHOTO...}"
RANDOM=1
for ((index = 0; index < 256; ++index)); do
  turn=$((index % $# + 1)) longer=$((440 + RANDOM % 121)) shorter=$((320 + RANDOM % 111))
  size=${longer}x$shorter
  ((RANDOM % 4)) || size=${shorter}x$longer
  printf '%s\0' --size "$size" -o "$folder/$index.jpg" -- "${!turn}"
done | xargs -0 -n 6 -P "$(nproc)" gpuscale --fit cover --quality 90 --quiet

echo "The files have $(($(cat "$folder"/*.jpg | wc -c) / 256000)) kB on average."
gpuscale_bench loader "$folder"/*.jpg

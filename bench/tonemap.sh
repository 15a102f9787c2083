#!/usr/bin/env bash
# Times HDR10 to SDR on the CPU, at 1080p and at 4K, beside FFmpeg's own chain. One frame of the clip
# is decoded and repeated.
#   tonemap.sh CLIP [FRAMES]
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

frames=${2:-120}
ffmpeg -i "file:${1:?usage: tonemap.sh CLIP [FRAMES]}" -frames:v 1 -s 3840x2160 -c:v rawvideo "$folder/hdr.nut"
hdr10=setparams=range=tv:colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084
convert() { ffmpeg -i "$folder/hdr.nut" -vf "$hdr10,loop=$((frames - 1)):1,$1" -f null -; }

print_heading Frames
for size in 1920:1080 3840:2160; do
  unset first_seconds
  time_row "\`zscale\` and \`tonemap\`, to ${size#*:}p" "$frames" convert \
    "zscale=$size:f=lanczos:t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=hable,\
zscale=t=bt709:m=bt709:r=tv,format=yuv420p"
  time_row "\`cuda_tonemap\` on the CPU, to ${size#*:}p" "$frames" convert \
    "cuda_tonemap=$size:format=yuv420p:backend=cpu"
done

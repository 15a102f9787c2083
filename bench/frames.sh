#!/usr/bin/env bash
# Times pictures of a long film, made by repeating a clip: every frame of five minutes as a JPEG,
# and one frame in ten seconds of ten minutes.
#   frames.sh CLIP
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

film=$folder/film.mp4
frames=$(loop_clip "${1:?usage: frames.sh CLIP}" 300 "$film")
mkdir "$folder/ffmpeg"
print_heading Frames
time_row "\`ffmpeg\`" "$frames" ffmpeg -i "$film" -q:v 5 "$folder/ffmpeg/%06d.jpg"
time_row "\`gpuscale\`" "$frames" gpuscale "$film" -o "$folder/all/{frame}.jpg"
(($(find "$folder/all" -name '*.jpg' | wc -l) == frames))
rm -r "$film" "$folder"/{ffmpeg,all}

frames=$(loop_clip "$1" 600 "$film")
first_seconds=
echo
print_heading Frames
time_row "\`gpuscale --discard\`" "$frames" gpuscale "$film" --discard
time_row "\`gpuscale --fps 1/10\`" "$frames" gpuscale "$film" --fps 1/10 -o "$folder/few/{frame}.jpg"

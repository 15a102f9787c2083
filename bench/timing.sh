# shellcheck shell=bash
# What the benchmarks of the command share. GPUSCALE_BIN names the folder with gpuscale and ffmpeg.
set -euo pipefail
shopt -s inherit_errexit

PATH=${GPUSCALE_BIN:-$(dirname "${BASH_SOURCE[0]}")/../build/bin}:$PATH
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# So that it leaves the terminal alone.
ffmpeg() { command ffmpeg -nostdin -v error "$@"; }

# loop_clip CLIP SECONDS FILE: repeats the clip's video without recoding it, and prints its frames.
loop_clip() {
  ffmpeg -stream_loop -1 -i "file:$1" -t "$2" -map 0:v:0 -c copy "$3"
  ffprobe -v error -show_entries stream=nb_frames -of default=nw=1:nk=1 "$3"
}

# The driver compiles FFmpeg's kernels at their first use on a machine, which is not to be timed.
warm_up() {
  ffmpeg -hwaccel cuda -hwaccel_output_format cuda -i "$1" -frames:v 1 -vf scale_cuda=1280:720 -f null -
}

# copy_photos COUNT FOLDER FILE...: fills the folder with copies of the files, in turn.
copy_photos() {
  local count=$1 photos=$2 index
  shift 2
  mkdir "$photos"
  for ((index = 0; index < count; ++index)); do
    local turn=$((index % $# + 1))
    printf '%s\0%s\0' "${!turn}" "$photos/$index.${!turn##*.}"
  done | xargs -0 -n 2 -P "$(nproc)" cp --
}

# print_heading UNITS
print_heading() {
  echo "| Command | Seconds | $1 a second | CPU seconds | Speed / the first row's |"
  echo '| --- | --- | --- | --- | --- |'
}

# time_row LABEL UNITS COMMAND...: times the whole process, with its standard output discarded.
time_row() {
  local label=$1 units=$2 TIMEFORMAT='%R %U %S' times
  shift 2
  times=$({ time "$@" >/dev/null 2>&3; } 3>&2 2>&1)
  first_seconds=${first_seconds:-${times%% *}}
  awk -v label="$label" -v units="$units" -v first="$first_seconds" \
    '{ printf "| %s | %.2f | %.0f | %.1f | %.2f |\n", label, $1, units / $1, $2 + $3, first / $1 }' <<<"$times"
}

# run_vips COUNT SIZE: one process on each core, started only once, with gpuscale's JPEG settings.
run_vips() {
  find "$folder/photos" -type f -print0 |
    VIPS_CONCURRENCY=1 xargs -0 -P "$(nproc)" -n $((($1 - 1) / $(nproc) + 1)) \
      vipsthumbnail --size "$2x$2" -o "$folder/vips/%s.jpg[Q=85,optimize_coding,strip]"
}

# time_thumbnails COUNT FILE...: prints a table for that many copies of the files.
time_thumbnails() {
  local count=$1 first_seconds='' tool
  shift
  copy_photos "$count" "$folder/photos" "$@"
  mkdir "$folder/vips"
  print_heading Files
  time_row "\`vipsthumbnail\` on $(nproc) cores" "$count" run_vips "$count" 512
  time_row "\`gpuscale\`" "$count" \
    gpuscale "$folder/photos" --size 512x512 --fit inside -o "$folder/gpuscale/{name}.jpg"
  for tool in vips gpuscale; do
    (($(find "$folder/$tool" -name '*.jpg' | wc -l) == count)) || {
      echo "$tool did not write every thumbnail" >&2
      exit 1
    }
  done
  rm -r "$folder"/{photos,vips,gpuscale}
}

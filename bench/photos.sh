#!/usr/bin/env bash
# Times two jobs on 2000 JPEGs, or on COUNT: from about 12 megapixels to 2560 pixels, and from
# progressive ones of about 3 megapixels to 512. They are copies of 32 files of mixed sizes and
# qualities, which are cut from the photographs. PEERS names what else to time.
#   [COUNT=N] [PEERS='cpu vips'] photos.sh PHOTOGRAPH...
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

: "${1:?usage: photos.sh PHOTOGRAPH...}"
count=${COUNT:-2000}
photographs=("$@")

# time_job WIDTH SIZE [OPTION]...
time_job() {
  local width=$1 size=$2 first_seconds='' index own
  shift 2
  mkdir "$folder"/{kinds,vips}
  for index in {0..31}; do
    own=$((width * (90 + index * 7 % 21) / 100))
    gpuscale "${photographs[index % ${#photographs[@]}]}" --backend cpu --threads 1 --fit cover \
      --size "${own}x$((own * 3 / 4))" --quality $((78 + index % 17)) "$@" -o "$folder/kinds/$index.jpg" &
  done
  wait
  copy_photos "$count" "$folder/photos" "$folder"/kinds/*

  local job=("$folder/photos" --size "$size" --fit inside)
  echo -e "\n$(du -sm "$folder/photos" | cut -f1) MiB, to $size pixels\n"
  print_heading Files
  for peer in ${PEERS-cpu vips}; do
    case $peer in
      cpu) time_row "\`gpuscale --backend cpu\`" "$count" gpuscale "${job[@]}" --backend cpu -o "$folder/cpu/" ;;
      vips) time_row "\`vipsthumbnail\` on $(nproc) cores" "$count" run_vips "$count" "$size" ;;
    esac
  done
  time_row "\`gpuscale\`" "$count" gpuscale "${job[@]}" -o "$folder/gpu/"
  [[ ! -d $folder/cpu ]] || diff <(ls "$folder/cpu") <(ls "$folder/gpu")
  rm -rf "$folder"/{kinds,photos,cpu,gpu,vips}
}

time_job 4032 2560
time_job 2000 512 --progressive

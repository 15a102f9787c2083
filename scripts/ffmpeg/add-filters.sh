#!/usr/bin/env bash
# Adds gpuscale's filters to an FFmpeg source tree; configure it with --enable-libgpuscale afterwards.
# Running it again touches only the files that have changed.
#   add-filters.sh FFMPEG_TREE
set -euo pipefail

tree=${1:?usage: add-filters.sh FFMPEG_TREE}
glue=$(dirname "${BASH_SOURCE[0]}")/../../filters/ffmpeg
filters=(cuda_colorspace cuda_lanczos cuda_scale cuda_tonemap)

if [[ ! -f $tree/libavfilter/allfilters.c ]]; then
  echo "$tree is not an FFmpeg source tree: it has no libavfilter/allfilters.c" >&2
  exit 1
fi

# insert_before FILE ANCHOR LINE: adds LINE, once, above the first line that starts with ANCHOR.
insert_before() {
  local file=$tree/$1 anchor=$2 line=$3 number
  grep -qxF -- "$line" "$file" && return
  number=$(anchor=$anchor awk 'index($0, ENVIRON["anchor"]) == 1 { print NR; exit }' "$file")
  if [[ ! $number ]]; then
    echo "$file has no line that starts with '$anchor': this FFmpeg release is not supported" >&2
    exit 1
  fi
  sed -i "$((number - 1))r /dev/stdin" "$file" <<<"$line"
}

mkdir -p "$tree/libavfilter/gpuscale"
install -C -m 644 -t "$tree/libavfilter/gpuscale" "$glue"/*.[ch]
# FFmpeg compiles every source in that folder, so one left from an older release must go.
for copy in "$tree"/libavfilter/gpuscale/*.[ch]; do
  [[ -f $glue/${copy##*/} ]] || rm -f "$copy" "${copy%.?}".[od]
done

insert_before configure '  --enable-libgsm' \
  '  --enable-libgpuscale     enable CUDA scaling via libgpuscale [no]'
insert_before configure '    libgsm' '    libgpuscale'
insert_before configure 'enabled libgsm ' \
  'enabled libgpuscale       && require_pkg_config libgpuscale gpuscale gpuscale/gpuscale.h gpuscale_version'
# shellcheck disable=SC2016  # make expands these
insert_before libavfilter/Makefile 'OBJS-$(CONFIG_CURVES_FILTER)' \
  'OBJS-$(CONFIG_LIBGPUSCALE) += scale_eval.o $(patsubst $(SRC_PATH)/libavfilter/%.c,%.o,$(wildcard $(SRC_PATH)/libavfilter/gpuscale/*.c))'
for filter in "${filters[@]}"; do
  insert_before configure 'deinterlace_qsv_filter_deps=' "${filter}_filter_deps=\"libgpuscale ffnvcodec\""
  insert_before libavfilter/allfilters.c 'extern const FFFilter ff_vf_curves;' \
    "extern const FFFilter ff_vf_$filter;"
done

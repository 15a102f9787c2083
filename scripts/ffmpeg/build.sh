#!/usr/bin/env bash
# Builds FFmpeg with our filters and decoder into BUILD_DIR/{bin,lib,include}. CMake calls this once
# libgpuscale is in BUILD_DIR/lib. A second run rebuilds only what has changed, and a first run
# takes FFmpeg's own objects from the cache if another build has made them.
#   build.sh BUILD_DIR [FFMPEG_SOURCE] [NV_CODEC_HEADERS_SOURCE] [SANITIZERS] [QUICK] [SERIES]
# A source is a folder or a tarball. QUICK is 1 to optimise FFmpeg's own code less. SERIES is that of
# the headers, if they are to be fetched.
set -euo pipefail
shopt -s inherit_errexit

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(cd "$1" && pwd)
ffmpeg_source=${2:-}
headers_source=${3:-}
sanitizers=${4:-}
quick=${5:-0}
headers_series=${6:-12.1}
work=$build/ffmpeg
log=$work/build.log

# unpack SOURCE PACKAGE SERIES: fills $work/PACKAGE from SOURCE, or from a fetched release.
unpack() {
  local source=$1 package=$2 series=$3
  # make would keep objects that were compiled with other flags.
  local folder=$work/$package origin="${source:-$series} $sanitizers $quick"
  [[ -f $folder.origin && $(<"$folder.origin") == "$origin" ]] && return
  [[ $source ]] || source=$("$here/../fetch-source.sh" "$package" "$series")
  rm -rf "$folder" "$work/configured"
  mkdir -p "$folder"
  if [[ -d $source ]]; then
    cp -a "$source/." "$folder"
  else
    tar -xf "$source" -C "$folder" --strip-components=1 --no-same-owner
  fi
  echo "$origin" >"$folder.origin"
}

logged() {
  "$@" >>"$log" 2>&1 && return
  tail -n 40 "$log" >&2
  echo "Building FFmpeg failed; the whole log is $log" >&2
  exit 1
}

# Prints all that FFmpeg's own objects depend on. It runs in FFmpeg's tree.
describe_inputs() {
  echo "${options[*]} ${CFLAGS:-} ${CPPFLAGS:-} ${LDFLAGS:-}"
  find . ../nv-codec-headers \( -name gpuscale -o -name .git \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum
  cat "$here/build.sh"
  # What is missing is left for configure to name.
  for tool in gcc clang nasm ld ldd; do "$tool" --version 2>&1 || true; done
  pkg-config --modversion dav1d fontconfig freetype2 fribidi gnutls harfbuzz libass liblzma libwebp \
    libxml-2.0 opus soxr srt SvtAv1Enc vorbis vpx x264 x265 zimg zlib 2>&1 || true
}

mkdir -p "$work/pkgconfig" "$build/include/gpuscale" "$build/include/ffnvcodec"
: >"$log"
unpack "$ffmpeg_source" ffmpeg 9.0
unpack "$headers_source" nv-codec-headers "$headers_series"
install -C -m 644 -t "$build/include/gpuscale" "$here"/../../core/include/gpuscale/*.h
install -C -m 644 -t "$build/include/ffnvcodec" "$work"/nv-codec-headers/include/ffnvcodec/*.h
"$here/add-filters.sh" --jellyfin "$work/ffmpeg"

# Paths are relative to FFmpeg's tree, because its build cannot take a space in one.
cd "$work/ffmpeg"
sed 's|@@PREFIX@@|../..|' ../nv-codec-headers/ffnvcodec.pc.in >../pkgconfig/ffnvcodec.pc
cat >../pkgconfig/gpuscale.pc <<'PC'
Name: gpuscale
Description: libgpuscale in its build tree
Version: 0
Cflags: -I../../include
Libs: -L../../lib -lgpuscale
PC
export PKG_CONFIG_PATH=../pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
# shellcheck disable=SC2016  # the loader expands it, so that the built tree can move
export LD_RUN_PATH='$ORIGIN/../lib'

options=(
  --prefix=../.. --enable-shared --disable-static --disable-doc --disable-debug --enable-gpl
  --disable-autodetect --enable-{bzlib,gnutls,iconv,lzma,zlib}
  --enable-{ffnvcodec,cuda,cuda-llvm,cuvid,nvdec,nvenc}
  --enable-lib{gpuscale,dav1d,mp3lame,opus,soxr,srt,svtav1,vorbis,vpx,webp,x264,x265,xml2,zimg}
  --enable-lib{ass,fontconfig,freetype,fribidi,harfbuzz}
  # RPATH, unlike RUNPATH, also finds the libraries that a bundled library needs.
  '--extra-ldflags=-Wl,--disable-new-dtags,-rpath-link,../../lib'
)
ours=
if [[ $sanitizers ]]; then
  # FFmpeg's own undefined behaviour is not ours to mend, so only our files are checked for that.
  options+=(--optflags=-O1 --disable-stripping "--extra-ldflags=-fsanitize=$sanitizers"
    "--extra-cflags=-fsanitize=$sanitizers -fno-sanitize=undefined")
  ours="CFLAGS += -g1 -fsanitize=$sanitizers -fno-sanitize-recover=all"
elif ((quick)); then
  options+=(--optflags=-O1)
  ours="CFLAGS += -O3"
fi
rules=()
[[ -z $ours ]] || rules=("--eval=lib"{avcodec,avfilter}"/gpuscale/%.o: $ours")
configuration="${options[*]} $(cat configure libavcodec/allcodecs.c libavfilter/allfilters.c | cksum)"

# Only a tree that is as it was unpacked is taken from the cache, or goes into it.
archive=
if [[ ! -e ffbuild/config.log ]]; then
  cache=$("$here/../cache-folder.sh")/ffmpeg
  mkdir -p "$cache"
  find "$cache" -type f -mtime +30 -delete
  archive=$cache/$(describe_inputs | sha256sum | cut -d ' ' -f 1).tar
fi
if [[ -f $archive ]]; then
  echo "Taking FFmpeg $(<RELEASE) from the cache"
  touch "$archive"
  tar -xf "$archive" -C "$build" --no-same-owner
  echo "$configuration" >../configured
fi

if [[ ! -f ../configured || $(<../configured) != "$configuration" ]]; then
  echo "Building FFmpeg $(<RELEASE); the first time, this takes up to 20 minutes divided by the number of cores"
  logged ./configure "${options[@]}"
  echo "$configuration" >../configured
fi
logged make -j"$(nproc)" "${rules[@]}"
logged make INSTALL='install -C' install-libs install-headers install-progs

# With the sources and their exact times, so that make finds the objects up to date. Without our
# files and all that is linked from them, so that each build makes its own.
if [[ $archive && ! -f $archive ]]; then
  tar -cf "$archive.$$" -C "$build" --format=posix --exclude={gpuscale,'*.so','*.so.*'} \
    --exclude='ffmpeg/ffmpeg/ff'{mpeg,probe}{,_g} ffmpeg/ffmpeg include/ffnvcodec
  mv "$archive.$$" "$archive"
fi

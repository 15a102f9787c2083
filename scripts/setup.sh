#!/usr/bin/env bash
# Installs what is missing and builds build/bin/{gpuscale,ffmpeg,ffprobe}.
#   setup.sh [--vapoursynth] [--aviutl] [--python] [--demo] [CMAKE_ARGUMENT]...
# The first two add those plugins, and the third the Python package. --demo builds only what demo.sh
# needs. The rest is as in -DGPUSCALE_CUDA_ARCHITECTURES=89.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packages=(
  build-essential ca-certificates ccache clang cmake curl dpkg-dev file git nasm ninja-build
  pkg-config xz-utils
  libcli11-dev libgtest-dev libgmock-dev libhwy-dev libjpeg-dev libzimg-dev nlohmann-json3-dev
  krita-data libavif-dev libexiv2-dev libheif-dev libjxl-dev liblcms2-dev libspng-dev libtiff-dev
  libbz2-dev libdav1d-dev liblzma-dev libmp3lame-dev libopus-dev libsoxr-dev libsvtav1enc-dev
  libvorbis-dev libvpx-dev libwebp-dev libx264-dev libx265-dev zlib1g-dev
  fonts-dejavu-core libass-dev libfontconfig-dev libfreetype-dev libfribidi-dev libharfbuzz-dev
  iso-codes libgnutls28-dev libsrt-gnutls-dev libxml2-dev
)
scripts/check-versions.sh
scripts/install-packages.sh "${packages[@]}"

# Prints the path of the user's own vspipe, or of conda-forge's. Debian has no package of it.
find_vspipe() {
  local environment=$PWD/build/vapoursynth
  command -v vspipe && return
  if [[ ! -x $environment/bin/vspipe ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "--vapoursynth needs VapourSynth's vspipe on the PATH, or micromamba to install it" >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$environment" --channel conda-forge vapoursynth=73 >&2 ||
      return
  fi
  echo "$environment/bin/vspipe"
}

# These two hold for one run, so that nothing is measured or packed from a reduced build.
settings=(-DGPUSCALE_DEMO=OFF -DGPUSCALE_FFMPEG_QUICK=OFF)
target=all
for argument in "$@"; do
  case $argument in
    --vapoursynth)
      vspipe=$(find_vspipe)
      settings+=(-DGPUSCALE_VAPOURSYNTH=ON "-DGPUSCALE_VSPIPE=$vspipe")
      ;;
    --aviutl)
      scripts/install-packages.sh g++-mingw-w64-x86-64-posix wine64
      settings+=(-DGPUSCALE_AVIUTL=ON)
      ;;
    --python)
      environment=$(scripts/python-env.sh)
      settings+=(-DGPUSCALE_PYTHON=ON '-U*Python_*' '-Unanobind_*' "-DPython_EXECUTABLE=$environment/bin/python")
      ;;
    --demo)
      # A folder that has had a full build keeps its kernels.
      grep -qs '^GPUSCALE_DEMO:BOOL=OFF' build/CMakeCache.txt || settings+=(-DGPUSCALE_DEMO=ON)
      settings+=(-DGPUSCALE_FFMPEG=ON)
      target=gpuscale_cli
      ;;
    *) settings+=("$argument") ;;
  esac
done

cmake -S . -B build -G Ninja "${settings[@]}"
cmake --build build --target $target

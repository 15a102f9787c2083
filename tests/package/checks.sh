#!/usr/bin/env bash
# Checks of what is handed out. Each works in a folder of its own under the current one.
#   checks.sh FUNCTION BUILD_DIR LIBDIR [NVCC]
set -euo pipefail
shopt -s inherit_errexit

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$2
installed=$PWD/moved
lib=$installed/$3
nvcc=${4:-}

fail() {
  echo "$*" >&2
  exit 1
}

enter_new() {
  rm -rf "$1"
  mkdir "$1"
  cd "$1"
}

ffmpeg_libraries='av(codec|device|filter|format|util)|sw(resample|scale)'

# expect_scaler PROGRAM: it is the sample scale_picture.
expect_scaler() {
  [[ $(printf 'P6 1 1 255\nabc' | "$1" 2x1) == $'P6 2 1 255\nabcabc' ]] || fail "$1 did not scale"
}

install_and_move() {
  rm -rf first "$installed"
  cmake --install "$build" --prefix "$PWD/first"
  mv first "$installed"
  local file
  for file in bin/gpuscale{,-ffmpeg,-ffprobe} include/gpuscale/gpuscale.h{,pp} \
    share/man/man1/gpuscale.1 share/bash-completion/completions/gpuscale; do
    [[ -f $installed/$file ]] || fail "$file is not installed"
  done
}

run_main_job() {
  enter_new main-job
  local file
  # Named by their real paths, from which the loader works out $ORIGIN.
  while IFS= read -r -d '' file; do
    if ldd "$file" | grep -E "not found|lib(gpuscale|$ffmpeg_libraries)\.so" | grep -vF "=> $installed/"; then
      fail "$file needs libraries from outside the installed tree"
    fi
  done < <(find "$installed/bin" "$lib" -type f \( -executable -o -name '*.so*' \) -print0)

  PATH=$installed/bin:$PATH
  gpuscale-ffmpeg -v error -f lavfi -i testsrc2=s=64x48:d=0.2 in.mp4
  gpuscale-ffmpeg -v error -i in.mp4 -vf cuda_lanczos=2 filtered.mp4
  gpuscale in.mp4 --factor 2 -o scaled.mp4
  for file in filtered.mp4 scaled.mp4; do
    [[ $(gpuscale-ffprobe -v error -show_entries stream=width,height,nb_frames -of csv=p=0 $file) == 128,96,5 ]] ||
      fail "$file is not the clip at twice its size"
  done
}

check_exports() {
  objdump -p "$lib/libgpuscale.so" | grep -E 'SONAME +libgpuscale\.so\.0$'
  diff <(nm -D --defined-only --format=just-symbols "$lib/libgpuscale.so" | sort) \
    <(grep '^GPUSCALE_API' "$installed/include/gpuscale/gpuscale.h" | grep -oP 'gpuscale_\w+(?=\()' | sort)
}

build_with_pkg_config() {
  enter_new pkg-config
  local flags
  # shellcheck disable=SC2162  # pkg-config puts a backslash before a space in a path
  read -a flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs gpuscale)
  cc -std=c99 -o scale_picture "$source_dir/samples/scale_picture.c" "${flags[@]}"
  LD_LIBRARY_PATH=$lib expect_scaler ./scale_picture
}

build_samples() {
  enter_new samples
  cmake -G Ninja "$installed/share/doc/gpuscale/samples" -DCMAKE_PREFIX_PATH="$installed" \
    -DCMAKE_CUDA_COMPILER="$nvcc"
  cmake --build .
  expect_scaler ./scale_picture
}

# The last release's samples and headers, with today's library.
build_released_samples() {
  local release=b2b476f
  git -C "$source_dir" cat-file -e $release || exit 77
  enter_new released-samples
  git -C "$source_dir" archive $release core/include samples | tar -x
  local headers=-I$PWD/core/include
  cmake -G Ninja -S samples -B . -DCMAKE_PREFIX_PATH="$installed" -DCMAKE_CUDA_COMPILER="$nvcc" \
    -DCMAKE_{C,CXX,CUDA}_FLAGS="${headers@Q}"
  cmake --build .
  if ninja -t deps | grep -F "$installed/include"; then fail "today's headers were used"; fi
  expect_scaler ./scale_picture
}

# Without CUDA, which only makes it slower.
build_with_fetch_content() {
  enter_new fetch-content
  git init -q -b main repository
  cp -r "$source_dir"/{CMakeLists.txt,cmake,core} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit -q -m 'Add the core'
  cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.25)
project(user C)
include(FetchContent)
FetchContent_Declare(gpuscale GIT_REPOSITORY "file://$PWD/repository" GIT_TAG main)
FetchContent_MakeAvailable(gpuscale)
add_executable(scale_picture "$source_dir/samples/scale_picture.c")
target_link_libraries(scale_picture gpuscale::gpuscale)
CMAKE
  cmake -G Ninja -B build -DGPUSCALE_CUDA=OFF
  cmake --build build
  expect_scaler build/scale_picture
}

pass_over_old_nvcc() {
  enter_new old-nvcc
  mkdir bin
  printf '#!/bin/sh\necho "Cuda compilation tools, release 12.0, V12.0.76"\n' >bin/nvcc
  chmod +x bin/nvcc
  cmake -G Ninja -S "$source_dir" -B build -DCMAKE_PROGRAM_PATH="$PWD/bin" -DGPUSCALE_FFMPEG=OFF \
    -DGPUSCALE_TESTS=OFF 2>&1 | tee log
  grep -F "$PWD/bin/nvcc is too old: it is from CUDA 12.0" log
  if grep -F "$PWD/bin/nvcc" build/build.ninja; then fail "the build would use it"; fi
}

check_deb() {
  command -v dpkg-shlibdeps || exit 77
  enter_new deb
  cpack --config "$build/CPackConfig.cmake" -G DEB -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd
  dpkg-deb --fsys-tarfile gpuscale_*.deb | tar -t | grep -v '/$' >files
  grep -x ./usr/bin/gpuscale-ffmpeg files
  if grep -v gpuscale files; then fail "another package could own these"; fi
  dpkg-deb --field gpuscale_*.deb Depends | tee depends | grep libx264
  if grep -E "lib($ffmpeg_libraries)" depends; then fail "it depends on another FFmpeg"; fi
}

run_bundled_tests() {
  enter_new bundle
  ln -s "$build/bin" bin
  install "$source_dir/scripts/bundled-test.sh" test.sh
  GTEST_FILTER='*HiddenRowsOfADecoderSurfaceDoNotLeak/cpu' ./test.sh logs | tee summary
  grep -x '1 passed, 0 skipped, 0 failed' summary
  [[ $(ls logs/tests) == core-0-of-1.log ]] || fail "a shard ran no test"
  if GTEST_FILTER=NoSuchTest ./test.sh logs 2>error; then fail "it passed without a test"; fi
  grep 'No test ran' error
}

"$1"

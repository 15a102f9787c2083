#!/usr/bin/env bash
# Copies the built programs, tests and benchmark, stripped and with the libraries that they need,
# into a folder that runs on another Linux machine with the same glibc or a later one.
#   bundle.sh FOLDER [BUILD_DIR]
set -euo pipefail
shopt -s inherit_errexit

scripts=$(dirname "${BASH_SOURCE[0]}")
bundle=${1:?usage: bundle.sh FOLDER [BUILD_DIR]}
build=${2:-$scripts/../build}

# These belong to the other machine: its C and C++ runtimes, and its CUDA toolkit.
its_own='^(ld-linux|lib(c|m|dl|rt|pthread|mvec|gcc_s|stdc\+\+)\.so|libnpp|libnvjpeg)'

mkdir -p "$bundle/bin" "$bundle/lib"
install -s -t "$bundle/bin" "$build"/bin/*
install "$scripts/bundled-test.sh" "$bundle/test.sh"
ldd "$build"/bin/* | sed -nE 's/^\t([^ ]+) => (.+) \(0x[0-9a-f]+\)$/\1 \2/p' | sort -u |
  while read -r name file; do
    [[ $name =~ $its_own ]] || install -s "$file" "$bundle/lib/$name"
  done
if [[ -d $build/lib/vapoursynth ]]; then
  install -D -s -t "$bundle/lib/vapoursynth" "$build"/lib/vapoursynth/*
fi
if [[ -d $build/tests/package/samples ]]; then
  find "$build/tests/package/samples" -maxdepth 1 -type f -executable \
    -exec install -D -s -t "$bundle/samples" {} +
fi
if [[ -d $build/python/gpuscale ]]; then
  mkdir -p "$bundle/python" "$bundle/tests" "$bundle/samples"
  cp -rL "$build/python/gpuscale" "$bundle/python"
  cp -r "$scripts/../tests/python" "$bundle/tests"
  cp "$scripts"/../samples/*.py "$bundle/samples"
fi
if [[ -d $build/share/gpuscale ]]; then
  mkdir -p "$bundle/share"
  cp -r "$build/share/gpuscale" "$bundle/share"
fi

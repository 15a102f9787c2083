#!/usr/bin/env bash
# Runs an nvcc command with -fatbin in place of -c. ccache keeps only the results of commands with
# -c, so it is given one, and starts nvcc through this.
#   nvcc-fatbin.sh NVCC [ARGUMENT]...
set -euo pipefail

command=()
for argument in "$@"; do
  [[ $argument != -c ]] || argument=-fatbin
  command+=("$argument")
done
exec "${command[@]}"

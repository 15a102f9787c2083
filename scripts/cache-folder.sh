#!/usr/bin/env bash
# Prints the folder where all checkouts keep fetched sources, FFmpeg's objects and lint results.
set -euo pipefail

cache=${GPUSCALE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gpuscale}
mkdir -p "$cache"
realpath "$cache"

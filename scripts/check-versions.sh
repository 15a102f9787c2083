#!/usr/bin/env bash
# Stops with a list of what is too old on this machine. It installs nothing: where a tool is
# missing, it judges the version that apt would install.
set -euo pipefail

# version_of PACKAGE COMMAND...: prints nothing if it cannot be told.
version_of() {
  local package=$1
  shift
  {
    "$@" || LC_ALL=C apt-cache policy "$package" | sed -nE 's/^ *Candidate: ([0-9]+:)?//p'
  } 2>/dev/null | grep -oEm1 '[0-9]+(\.[0-9]+)+' | sed -n 1p || true
}

status=0
# require NAME LEAST FOUND
require() {
  if [[ $3 ]] && ! printf '%s\n' "$2" "$3" | sort --check=quiet --version-sort; then
    echo "gpuscale needs $1 $2 or later, and this machine has $3" >&2
    status=1
  fi
}

require CMake 3.25 "$(version_of cmake cmake --version)"
require GCC 12 "$(version_of g++ g++ -dumpfullversion)"
require Highway 1.0 "$(version_of libhwy-dev pkg-config --modversion libhwy)"
((status == 0)) || echo "Debian 12 and Ubuntu 24.04 have all that it needs. Nothing was installed." >&2
exit $status

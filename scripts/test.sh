#!/usr/bin/env bash
# Builds gpuscale and runs its tests. Arguments are those of setup.sh.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# These make the tests' stills, and say how they should look.
scripts/install-packages.sh exiv2 imagemagick libavif-bin libheif-examples libjxl-tools \
  libtiff-tools libvips-tools webp
scripts/setup.sh --python "$@"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" \
  --label-exclude release

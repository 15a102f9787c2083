#!/usr/bin/env bash
# Times 512-pixel thumbnails of 2000 copies of the files, or of COUNT. It needs vipsthumbnail.
#   [COUNT=N] thumbnails.sh JPEG...
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

: "${1:?usage: thumbnails.sh JPEG...}"
time_thumbnails "${COUNT:-2000}" "$@"

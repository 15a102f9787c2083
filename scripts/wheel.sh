#!/usr/bin/env bash
# Builds the Python package as a wheel that holds the libraries that it needs, into FOLDER.
#   wheel.sh [FOLDER] [CMAKE_ARGUMENT]...     by default build/packages
set -euo pipefail
shopt -s inherit_errexit

folder=$(realpath -m -- "${1:-$(dirname "${BASH_SOURCE[0]}")/../build/packages}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
most_bytes=15000000

scripts/install-packages.sh build-essential cmake libhwy-dev libjpeg-dev liblcms2-dev ninja-build pkg-config
environment=$(scripts/python-env.sh)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

CMAKE_ARGS="${*:2}" "$environment/bin/python" -m pip wheel --no-deps --wheel-dir "$work/bare" \
  --config-settings build-dir=build-wheel .
PATH=$environment/bin:$PATH auditwheel repair --wheel-dir "$work/whole" "$work"/bare/*.whl

# The licences of what has been added go with it.
"$environment/bin/python" -m wheel unpack --dest "$work/tree" "$work"/whole/*.whl
licences=$(echo "$work"/tree/*/*.dist-info)/licenses
for package in libhwy-dev libjpeg62-turbo liblcms2-dev; do
  cp "/usr/share/doc/$package/copyright" "$licences/$package"
done
cp /usr/share/common-licenses/Apache-2.0 "$licences"
installed=$("$environment/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp "$installed"/nanobind-*.dist-info/licenses/LICENSE "$licences/nanobind"
mkdir -p "$work/packed" "$folder"
"$environment/bin/python" -m wheel pack --dest-dir "$work/packed" "$work"/tree/*

bytes=$(stat --format %s "$work"/packed/*.whl)
if ((bytes > most_bytes)); then
  echo "The wheel has $bytes bytes, and may have $most_bytes" >&2
  exit 1
fi
mv --verbose "$work"/packed/*.whl "$folder"

#!/usr/bin/env bash
# Prints the path of a source tarball: from the cache, Debian's source packages, upstream or conda-forge.
#   fetch-source.sh PACKAGE SERIES     as in ffmpeg 9.0, nv-codec-headers 12.1 or highway 1.2
set -euo pipefail
shopt -s nullglob inherit_errexit

package=$1
series=$2
cache=$("$(dirname "${BASH_SOURCE[0]}")/cache-folder.sh")
scratch=$(mktemp -d "$cache/fetch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

newest_cached() {
  printf '%s\n' "$cache/${package}_$series"[.]*tar.{xz,gz} | sort -V | tail -n 1
}

debian_mirror() {
  # shellcheck disable=SC2016  # apt expands the field
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Uses a private source list, so that the system's apt stays as it is.
fetch_from_debian() {
  command -v apt-get >/dev/null || return 1
  local mirror suite version
  mirror=$(debian_mirror)
  [[ $mirror ]] || return 1

  mkdir -p "$scratch/lists/partial"
  for suite in sid trixie; do
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$scratch/sources.list"
  local private=(-qq "-oDir::Etc::SourceList=$scratch/sources.list" -oDir::Etc::SourceParts=-
    "-oDir::State::Lists=$scratch/lists" "-oDir::Cache=$scratch" "-oAPT::Sandbox::User=$(id -un)")
  apt-get "${private[@]}" update || return 1

  version=$(apt-cache "${private[@]}" showsrc --only-source "$package" |
    sed -nE "s/^Version: (([0-9]+:)?${series//./\\.}[.-].*)/\1/p" | sort -V | tail -n 1)
  [[ $version ]] || return 1
  (cd "$scratch" &&
    apt-get "${private[@]}" source --download-only --tar-only --only-source "$package=$version") ||
    return 1
  mv "$scratch/${package}_"*.orig.tar.{xz,gz} "$cache"
}

fetch_from_upstream() {
  local version url sha256
  case "$package $series" in
    "ffmpeg 9.0")
      version=9.0.2
      url=https://ffmpeg.org/releases/ffmpeg-$version.tar.xz
      sha256=8c3850283eb25fa026482078a04051e0be17347b09ef81a0849bec15a96e002e
      ;;
    "nv-codec-headers 12.1")
      version=12.1.14.0
      url=https://github.com/FFmpeg/nv-codec-headers/releases/download/n$version/$package-$version.tar.gz
      sha256=62b30ab37e4e9be0d0c5b37b8fee4b094e38e570984d56e1135a6b6c2c164c9f
      ;;
    "nv-codec-headers 13.0")
      version=13.0.19.0
      url=https://github.com/FFmpeg/nv-codec-headers/releases/download/n$version/$package-$version.tar.gz
      sha256=13da39edb3a40ed9713ae390ca89faa2f1202c9dda869ef306a8d4383e242bee
      ;;
    *) return 1 ;;
  esac
  curl -fsSL -o "$scratch/download" "$url" || return 1
  sha256sum --check --quiet <<<"$sha256  $scratch/download" || return 1
  mv "$scratch/download" "$cache/${package}_$version.tar.${url##*.}"
}

# The headers are all of their source, so conda-forge's package is packed as upstream's release is.
fetch_from_conda_forge() {
  [[ $package == nv-codec-headers ]] && command -v micromamba >/dev/null || return 1
  micromamba create --yes --quiet --no-deps --prefix "$scratch/$package" --channel conda-forge \
    "ffnvcodec-headers=$series" || return 1
  local description=$scratch/$package/lib/pkgconfig/ffnvcodec.pc version
  version=$(sed -n 's/^Version: //p' "$description")
  sed 's|^prefix=.*|prefix=@@PREFIX@@|' "$description" >"$scratch/$package/ffnvcodec.pc.in"
  tar -czf "$scratch/download" -C "$scratch" "$package"/{include,ffnvcodec.pc.in} || return 1
  mv "$scratch/download" "$cache/${package}_$version.tar.gz"
}

if [[ ! $(newest_cached) ]]; then
  echo "Fetching the source of $package $series" >&2
  if ! { fetch_from_debian || fetch_from_upstream || fetch_from_conda_forge; } >&2; then
    echo "Could not fetch $package $series. docs/building.md says how to name a copy of your own." >&2
    exit 1
  fi
fi
newest_cached

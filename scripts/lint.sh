#!/usr/bin/env bash
# Checks the named files, or all of them. clang-tidy needs the build, so run setup.sh first.
#   lint.sh [FILE]...
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/install-packages.sh clang-22 clang-format clang-tidy-22 clang-tools-22 git jq shellcheck

if (($#)); then
  mapfile -t files < <(realpath --relative-to=. -- "$@")
else
  mapfile -t files < <(git ls-files --cached --others --exclude-standard |
    grep -vxFf <(git ls-files --deleted))
fi
matching() { printf '%s\n' "${files[@]}" | grep -E "$1" || true; }

matching '\.(c|h|cpp|hpp|cu|cuh)$' | xargs -r clang-format --dry-run --Werror
matching '\.sh$|^\.ci/run$' | xargs -r shellcheck --external-sources
if [[ $(matching '\.pyi?$') ]]; then
  tools=$(scripts/python-env.sh)/bin
  matching '\.pyi?$' | xargs "$tools/ruff" format --check
  matching '\.pyi?$' | xargs "$tools/ruff" check
  git ls-files --cached --others --exclude-standard '*.py' ':!tests' | xargs "$tools/mypy"
fi
matching '\.(c|cpp)$' | xargs -r scripts/tidy.sh build ""

# Passes the sources that are not compiled for Linux, or that differ on Windows.
for_windows() {
  while read -r file; do
    if grep -q _WIN32 "$file" || ! grep -qF "/$file\"" build/compile_commands.json; then
      echo "$file"
    fi
  done
}

if [[ -d build/aviutl ]]; then
  # Clang does not find Debian's C++ library for mingw-w64.
  target=x86_64-w64-mingw32
  library=$($target-g++-posix -print-file-name=include)/c++
  matching '\.cpp$' | for_windows | xargs -r scripts/tidy.sh build/aviutl \
    "--target=$target -isystem $library -isystem $library/$target -Qunused-arguments"
fi

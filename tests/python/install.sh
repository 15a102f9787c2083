#!/usr/bin/env bash
# Installs the package into a clean environment outside the checkout, and tests it there.
#   install.sh wheel|folder|git PYTHON
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$2" -m venv clean

# The wheel has the kernels for every GPU, which take most of the time to compile.
one_gpu=-DGPUSCALE_CUDA_ARCHITECTURES=90

case $1 in
  wheel)
    "$root/scripts/wheel.sh" wheels
    clean/bin/pip install wheels/*.whl
    # It needs nothing of the system's but the runtimes of C and C++.
    if ldd clean/lib/python*/site-packages/gpuscale/_core*.so | grep -F '=>' |
      grep -vE "$work|lib(c|m|gcc_s|stdc\+\+)\.so"; then
      exit 1
    fi
    ;;
  folder) CMAKE_ARGS=$one_gpu clean/bin/pip install "$root" ;;
  git) CMAKE_ARGS=$one_gpu clean/bin/pip install "git+file://$root" ;;
esac

clean/bin/python -c 'import gpuscale, numpy; gpuscale.resize(numpy.zeros((2, 2), "uint8"), 3)'
clean/bin/pip install 'pillow==12.*' pytest
cp -r "$root/tests/python" tests
clean/bin/python -m pytest -q tests

#!/usr/bin/env bash
# Prints the folder of an environment with what the Python package's build, tests and linters need,
# and makes it if it is not in the cache. With micromamba it also has PyTorch and JAX, for the CPU.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

key=$(sed -n '/^\[dependency-groups\]/,/^$/p' pyproject.toml | cat - scripts/python-env.sh | sha256sum)
environment=$(scripts/cache-folder.sh)/python-${key:0:12}
if [[ ! -e $environment/is-whole ]]; then
  rm -rf "$environment"
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$environment" --channel conda-forge \
      python=3.12 pip pytorch-cpu 'torchvision=*=cpu*' 'jaxlib=*=cpu*' jax
  else
    scripts/install-packages.sh python3-dev python3-venv
    python3 -m venv "$environment"
  fi
  "$environment/bin/python" -m pip install --quiet --upgrade 'pip>=25.1'
  "$environment/bin/python" -m pip install --quiet --group dev
  touch "$environment/is-whole"
fi >&2
echo "$environment"

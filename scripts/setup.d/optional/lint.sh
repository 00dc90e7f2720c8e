# shellcheck shell=bash
# The linters.

apt_install clang-format clang-tidy shellcheck mypy
conda_install ruff 'ruff=0.16' || fail "ruff comes from conda-forge: install micromamba, mamba or conda"

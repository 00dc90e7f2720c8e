# shellcheck shell=bash
# libFuzzer, and the symbolizer that names the frames in its reports.

apt_install clang libclang-rt-dev llvm xz-utils

# shellcheck shell=bash
# What it takes to build and pack jitscope, and the distribution's debuggers.

apt_install build-essential cmake ninja-build pkg-config file python3 gdb \
    libdw-dev libelf-dev libjansson-dev libpopt-dev libdeflate-dev libzstd-dev liblzma-dev \
    libzydis-dev libcapstone-dev

lldb=$(apt_choose lldb-{19,20,21,22,18,17,16,15,14}) || fail "apt has no LLDB between versions 14 and 22"
apt_install "$lldb" "lib$lldb-dev"
mkdir -p "$JITSCOPE_CACHE/apt"
ln -sfn "/usr/lib/llvm-${lldb#lldb-}" "$JITSCOPE_CACHE/apt/lldb"

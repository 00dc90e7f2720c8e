# shellcheck shell=bash
# What it takes to build jitscope for arm64, in $JITSCOPE_CACHE/arm64/dev. GDB is there for its header, and to
# load the plugin.

# shellcheck source=scripts/lib/arm64.sh
source "${root:?}/scripts/lib/arm64.sh"
apt_install g++-aarch64-linux-gnu qemu-user
arm64_unpack dev libc6-dev libdw-dev libelf-dev libjansson-dev libpopt-dev zlib1g-dev libdeflate-dev libzstd-dev \
    liblzma-dev libzydis-dev libcapstone-dev libcmocka-dev gdb

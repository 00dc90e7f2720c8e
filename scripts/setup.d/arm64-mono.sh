# shellcheck shell=bash
# Debian's arm64 Mono, in $JITSCOPE_CACHE/arm64/mono.

# shellcheck source=scripts/lib/arm64.sh
source "${root:?}/scripts/lib/arm64.sh"
apt_install qemu-user binutils-aarch64-linux-gnu
arm64_unpack mono mono-runtime libmonosgen-2.0-1

# Installing the packages would have precompiled the class library like this.
prefix=$JITSCOPE_CACHE/arm64/mono
image=$prefix/usr/lib/mono/aot-cache/arm64/mscorlib.dll.so
if [[ ! -f $image ]]; then
    say "precompiling the class library of arm64 Mono"
    mkdir -p "${image%/*}"
    (cd "${image%/*}" && quietly qemu-aarch64 -L "$prefix" "$prefix/usr/bin/mono-sgen" -O=all \
        --aot=tool-prefix=aarch64-linux-gnu-,outfile="${image##*/}" "$prefix/usr/lib/mono/4.5/mscorlib.dll")
fi

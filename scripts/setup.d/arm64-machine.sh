# shellcheck shell=bash
# A whole arm64 machine, for the cores that its kernel and createdump write: qemu, Debian's kernel with the
# modules that reach the host's files, and a shell. tests/harness/machine.py boots it.

# shellcheck source=scripts/lib/arm64.sh
source "${root:?}/scripts/lib/arm64.sh"

apt_install qemu-system-arm
# For the programs that ask the DAC there.
arm64_unpack jansson libjansson-dev

machine=$JITSCOPE_CACHE/arm64/machine
if [[ ! -f $machine/busybox ]]; then
    say "apt, for arm64: a kernel and busybox"
    rm -rf "$machine"
    mkdir -p "$machine"
    (
        cd "$machine" || exit
        quietly arm64_apt_get update
        quietly arm64_apt_get download linux-image-arm64
        kernel=$(dpkg-deb --field linux-image-arm64_*.deb Depends)
        quietly arm64_apt_get download "${kernel%% *}" busybox-static
        dpkg-deb --fsys-tarfile "${kernel%% *}"_*.deb | tar --extract --wildcards --transform 's|.*/||' \
            '*/vmlinuz-*' '*/'{virtio_mmio,netfs,9pnet,9pnet_virtio,9p,fscache}'.ko*'
        dpkg-deb --fsys-tarfile busybox-static_*.deb | tar --extract --wildcards --transform 's|.*/||' '*bin/busybox'
        rm ./*.deb
    )
fi

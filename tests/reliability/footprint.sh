#!/bin/sh
# usage: footprint.sh
#
# Run from a debugger. Prints its private memory in kB, its descriptors, its mappings and its temporary files.
pid=$$
until grep -q -x 'gdb\|lldb.*' "/proc/$pid/comm"; do
    pid=$(sed -n 's/^PPid:\t//p' "/proc/$pid/status")
    [ "$pid" -gt 1 ] || exit 1
done
memory=$(awk '/^(RssAnon|RssShmem|VmSwap):/ { sum += $2 } END { print sum }' "/proc/$pid/status")
count() {
    find "$1" -mindepth 1 -name "$2" | wc -l
}
echo "footprint $memory $(count "/proc/$pid/fd" '*') $(wc -l <"/proc/$pid/maps") $(count "$TMPDIR" 'jitscope*')"

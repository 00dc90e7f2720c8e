# shellcheck shell=bash
# Real GC info for other CPUs and for .NET 11: runtime packs, and the compiler that makes the images which
# no pack has. tests/gcinfo/test_gc_images.py names the same versions.

for package in Runtime.linux-arm:8.0.6 Runtime.linux-arm64:{8.0.31,9.0.20,10.0.12} Runtime.linux-x64:11.0.0 \
    Crossgen2.linux-x64:{9.0.20,10.0.12}; do
    nuget_fetch "Microsoft.NETCore.App.${package%:*}" "${package#*:}" >/dev/null
done

# shellcheck shell=bash
# Real GC info for other CPUs: .NET's Arm runtimes, and the compiler that can target the rest.
# tests/gcinfo/test_gc_images.py names the same versions.

nuget_fetch Microsoft.NETCore.App.Runtime.linux-arm 8.0.6 >/dev/null
for version in 8.0.31 9.0.20 10.0.12; do
    nuget_fetch Microsoft.NETCore.App.Runtime.linux-arm64 "$version" >/dev/null
done
for version in 9.0.20 10.0.12; do
    nuget_fetch Microsoft.NETCore.App.Crossgen2.linux-x64 "$version" >/dev/null
done

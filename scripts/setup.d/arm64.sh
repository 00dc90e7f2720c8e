# shellcheck shell=bash
# arm64 programs under qemu-user: a cross compiler, whose libraries serve as the sysroot, and .NET 8 to 11 in
# $JITSCOPE_CACHE/arm64/dotnet-MAJOR. tests/harness/arm64.py names the same host.

apt_install qemu-user llvm gdb-multiarch gcc-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++6-arm64-cross
# The newest qemu steps ten times as fast as Debian 12's, and its stub lists the program's mappings.
conda_install qemu qemu-execve-aarch64 ||
    say "no qemu from conda-forge (it needs micromamba, mamba or conda); its tests will be skipped"

nuget_fetch Microsoft.NETCore.App.Host.linux-arm64 8.0.31 >/dev/null
for version in 8.0.31 9.0.20 10.0.12 11.0.0; do
    installation=$JITSCOPE_CACHE/arm64/dotnet-${version%%.*}
    [[ -f $installation/host/fxr/$version/libhostfxr.so ]] || dotnet_lay_out_pack linux-arm64 "$version" "$installation"
done

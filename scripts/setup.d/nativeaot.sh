# shellcheck shell=bash
# For tests/nativeaot, which names the same versions: the NativeAOT compilers, their runtimes, and a linker
# for arm64.

apt_install zlib1g-dev binutils-aarch64-linux-gnu
for package in runtime.linux-x64.Microsoft.DotNet.ILCompiler:{8.0.34,9.0.23,10.0.12,11.0.0} \
    Microsoft.NETCore.App.Runtime.NativeAOT.linux-{x64:{10.0.12,11.0.0},arm64:10.0.12}; do
    nuget_fetch "${package%:*}" "${package#*:}" >/dev/null
done

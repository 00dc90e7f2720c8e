# shellcheck shell=bash
# The peers that the benchmarks compare with, and the instruction counter.

apt_install valgrind time elfutils
nuget_tool dotnet-dump
nuget_tool dotnet-stack
# ClrMD. The newer one inside dotnet-dump does not find the runtime's version in a core when it is used alone.
nuget_fetch Microsoft.Diagnostics.Runtime 3.1.512801 >/dev/null

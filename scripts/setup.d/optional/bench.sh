# shellcheck shell=bash
# The peers that the benchmarks compare with, and the instruction counter.

apt_install valgrind time elfutils
nuget_tool dotnet-dump
nuget_tool dotnet-stack

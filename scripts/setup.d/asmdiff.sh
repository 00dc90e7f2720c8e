# shellcheck shell=bash
# For the asmdiff tests: GitHub's Markdown renderer, an assembler for Arm, and an earlier patch release of
# .NET 8, whose JIT and ReadyToRun code are compared with the current one's.

apt_install cmark-gfm binutils-aarch64-linux-gnu
nuget_fetch Microsoft.NETCore.App.Runtime.linux-x64 8.0.0 >/dev/null ||
    say "no .NET 8.0.0 from NuGet; the tests that compare two patch releases will be skipped"

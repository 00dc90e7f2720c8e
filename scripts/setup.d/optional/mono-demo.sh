# shellcheck shell=bash
# What the demo runs on where there is no .NET.

apt_install mono-runtime mono-mcs

# shellcheck shell=bash
# For tests/install: what reads the manual page, the shells whose completion is tested, a way to hide the
# checkout, and SOS's plugin for LLDB, which comes with dotnet-dump.

apt_install groff-base bash-completion zsh fish bubblewrap
nuget_tool dotnet-dump

# What the walk-throughs' program is built against, so that its test needs no network.
restored=$JITSCOPE_CACHE/shop-restored
[[ -f $restored/project.assets.json ]] ||
    dotnet_sdk restore "${root:?}/examples/shop" --packages "$JITSCOPE_CACHE/nuget" --disable-build-servers \
        -p:NuGetAudit=false -p:MSBuildProjectExtensionsPath="$restored/"

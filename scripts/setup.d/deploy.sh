# shellcheck shell=bash
# For tests/deploy and tests/net11, which name the same versions: the hosts of published programs, more patch releases, a
# runtime for musl, debuggers' servers, ASP.NET Core 11 and PowerShell.

apt_install gdbserver musl-tools
for package in Host.linux-x64:{8.0.22,9.0.20,10.0.12,11.0.0} {Host,Runtime}.linux-musl-x64:10.0.12 \
    Runtime.linux-x64:{8.0.0,8.0.22,8.0.34,9.0.20,9.0.23,10.0.0,10.0.12,10.0.15,11.0.0} \
    Crossgen2.linux-x64:{10.0.12,11.0.0}; do
    nuget_fetch "Microsoft.NETCore.App.${package%:*}" "${package#*:}" >/dev/null
done
nuget_fetch Microsoft.AspNetCore.App.Runtime.linux-x64 11.0.0 >/dev/null
conda_install powershell powershell ||
    say "no PowerShell from conda-forge (it needs micromamba, mamba or conda); its test will be skipped"

# shellcheck shell=bash
# A C# compiler and the supported runtimes.

dotnet_install_sdk
for version in ${JITSCOPE_DOTNET_VERSIONS:-8.0.22 9.0.4 10.0.12 11.0.0}; do
    dotnet_install_runtime "$version"
done

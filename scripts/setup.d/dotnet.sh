# shellcheck shell=bash
# .NET, laid out the same way wherever it came from. In $JITSCOPE_CACHE/dotnet:
#   sdk         an installation that has an SDK, for its C# compiler
#   reference   .NET 8's reference assemblies, so that one build of a program runs on every runtime
#   8, 9, 10    an installation with that runtime alone

dotnet_home=$JITSCOPE_CACHE/dotnet
read -ra dotnet_versions <<<"${JITSCOPE_DOTNET_VERSIONS:-8.0.22 9.0.4 10.0.12}"
dotnet_reference_version=8.0.22

dotnet_is_complete() {
    local version
    [[ -x $dotnet_home/sdk/dotnet && -d $dotnet_home/reference ]] || return
    for version in "${dotnet_versions[@]}"; do
        [[ -x $dotnet_home/${version%%.*}/dotnet ]] || return
    done
}

# A runtime pack has everything but the `dotnet` program, and the SDK's runs any runtime.
dotnet_install_pack() {
    local version=$1 pack
    local installation=$dotnet_home/packs/$version
    local framework=$installation/shared/Microsoft.NETCore.App/$version
    pack=$(nuget_fetch Microsoft.NETCore.App.Runtime.linux-x64 "$version") || return
    rm -rf "$installation" &&
        mkdir -p "$framework" "$installation/host/fxr/$version" &&
        cp --link "$pack"/runtimes/linux-x64/{native,lib/*}/* "$framework" &&
        mv "$framework/libhostfxr.so" "$installation/host/fxr/$version" &&
        chmod +x "$framework/createdump" &&
        cp "$dotnet_home/sdk/dotnet" "$installation" &&
        ln -sfn "$installation" "$dotnet_home/${version%%.*}"
}

dotnet_from_sdk_on_path() {
    local version pack
    have dotnet && [[ $(dotnet --list-sdks) ]] || return
    ln -sfn "$(dirname "$(realpath "$(command -v dotnet)")")" "$dotnet_home/sdk"
    pack=$(nuget_fetch Microsoft.NETCore.App.Ref "$dotnet_reference_version") || return
    ln -sfn "$pack/ref/net8.0" "$dotnet_home/reference"
    for version in "${dotnet_versions[@]}"; do
        dotnet_install_pack "$version" || return
    done
}

dotnet_from_conda() {
    local version major sdk=$JITSCOPE_CACHE/conda/dotnet-sdk/lib/dotnet
    conda_install dotnet-sdk dotnet-sdk=8 || return
    ln -sfn "$sdk" "$dotnet_home/sdk"
    ln -sfn "$sdk"/packs/Microsoft.NETCore.App.Ref/*/ref/net8.0 "$dotnet_home/reference"
    for version in "${dotnet_versions[@]}"; do
        major=${version%%.*}
        conda_install "dotnet-$major" "dotnet-runtime=$major" || return
        ln -sfn "$JITSCOPE_CACHE/conda/dotnet-$major/lib/dotnet" "$dotnet_home/$major"
    done
}

# Ubuntu packages the SDK; Debian does not.
dotnet_from_apt() {
    local package
    package=$(apt_choose dotnet-sdk-{10,9,8}.0) && apt_install "$package" && dotnet_from_sdk_on_path
}

mkdir -p "$dotnet_home"
dotnet_is_complete || dotnet_from_sdk_on_path || dotnet_from_conda || dotnet_from_apt ||
    fail "cannot get .NET. Install one of these and run this again:
  - the .NET SDK, version 8 or later, with 'dotnet' on PATH and access to NuGet
  - micromamba, mamba or conda, with access to conda-forge"

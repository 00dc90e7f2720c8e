# shellcheck shell=bash
# .NET, laid out the same way wherever it came from. In $JITSCOPE_CACHE/dotnet:
#   sdk         an installation that has an SDK, for its C# compiler
#   reference   .NET 8's reference assemblies, so that one build of a program runs on 8 and later
#   8, 9, ...   an installation with that runtime alone

dotnet_home=$JITSCOPE_CACHE/dotnet

dotnet_sdk_from_path() {
    local pack
    have dotnet && [[ $(dotnet --list-sdks) ]] || return
    ln -sfn "$(dirname "$(realpath "$(command -v dotnet)")")" "$dotnet_home/sdk"
    pack=$(nuget_fetch Microsoft.NETCore.App.Ref 8.0.22) || return
    ln -sfn "$pack/ref/net8.0" "$dotnet_home/reference"
}

dotnet_sdk_from_conda() {
    local sdk=$JITSCOPE_CACHE/conda/dotnet-sdk/lib/dotnet
    conda_install dotnet-sdk dotnet-sdk=8 || return
    ln -sfn "$sdk" "$dotnet_home/sdk"
    ln -sfn "$sdk"/packs/Microsoft.NETCore.App.Ref/*/ref/net8.0 "$dotnet_home/reference"
}

# Ubuntu packages the SDK; Debian does not.
dotnet_sdk_from_apt() {
    local package
    package=$(apt_choose dotnet-sdk-{10,9,8}.0) && apt_install "$package" && dotnet_sdk_from_path
}

dotnet_install_sdk() {
    [[ -x $dotnet_home/sdk/dotnet && -d $dotnet_home/reference ]] && return
    mkdir -p "$dotnet_home"
    dotnet_sdk_from_path || dotnet_sdk_from_conda || dotnet_sdk_from_apt ||
        fail "cannot get .NET. Install one of these and run this again:
  - the .NET SDK, version 8 or later, with 'dotnet' on PATH and access to NuGet
  - micromamba, mamba or conda, with access to conda-forge"
}

# dotnet_lay_out_pack PLATFORM VERSION FOLDER: makes an installation that lacks only the `dotnet` program.
dotnet_lay_out_pack() {
    local platform=$1 version=$2 installation=$3 pack
    local framework=$installation/shared/Microsoft.NETCore.App/$version
    pack=$(nuget_fetch "Microsoft.NETCore.App.Runtime.$platform" "$version") || return
    rm -rf "$installation" &&
        mkdir -p "$framework" "$installation/host/fxr/$version" &&
        cp --link "$pack/runtimes/$platform"/{native,lib/*}/* "$framework" &&
        chmod +x "$framework/createdump" &&
        mv "$framework/libhostfxr.so" "$installation/host/fxr/$version"
}

# The SDK's `dotnet` program runs any runtime.
dotnet_runtime_from_nuget() {
    local version=$1
    local installation=$dotnet_home/packs/$version
    dotnet_lay_out_pack linux-x64 "$version" "$installation" &&
        cp "$dotnet_home/sdk/dotnet" "$installation" &&
        ln -sfn "$installation" "$dotnet_home/${version%%.*}"
}

dotnet_runtime_from_conda() {
    local major=${1%%.*}
    conda_install "dotnet-$major" "dotnet-runtime=$major" &&
        ln -sfn "$JITSCOPE_CACHE/conda/dotnet-$major/lib/dotnet" "$dotnet_home/$major"
}

# dotnet_install_runtime VERSION: any release of that major version will do if one is there already.
dotnet_install_runtime() {
    [[ -x $dotnet_home/${1%%.*}/dotnet ]] || dotnet_runtime_from_nuget "$1" || dotnet_runtime_from_conda "$1" ||
        fail "cannot get .NET $1 from NuGet, nor from conda-forge (which needs micromamba, mamba or conda)"
}

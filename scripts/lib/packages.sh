# shellcheck shell=bash
# Getting packages, for the parts in setup.d. Each function does nothing when its work is already done.

apt_get() {
    local as_root=()
    if ((EUID != 0)); then
        have sudo || fail "run this as root, or install sudo: apt-get $*"
        as_root=(sudo)
    fi
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 "$@"
}

apt_update() {
    [[ ${apt_updated:-} ]] || apt_get update
    apt_updated=yes
}

apt_has_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# apt_install PACKAGE...
apt_install() {
    have apt-get || fail "this is not Debian or Ubuntu; install your system's equivalents of: $*"
    local package missing=()
    for package; do
        apt_has_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "apt: ${missing[*]}"
    apt_update
    apt_get install --yes --no-install-recommends "${missing[@]}"
}

# apt_choose PACKAGE...: prints the first that is installed, or else the first that this release has.
apt_choose() {
    local package
    for package; do
        apt_has_installed "$package" && echo "$package" && return
    done
    apt_update
    for package; do
        [[ $(apt-cache madison "$package") ]] && echo "$package" && return
    done
    return 1
}

conda_client() {
    command -v micromamba || command -v mamba || command -v conda
}

# conda_install NAME SPEC...: makes the environment $JITSCOPE_CACHE/conda/NAME. Fails without a conda client.
conda_install() {
    local prefix=$JITSCOPE_CACHE/conda/$1 client
    shift
    [[ -f $prefix/.complete && $(<"$prefix/.complete") == "$*" ]] && return
    client=$(conda_client) || return
    say "conda-forge: $*"
    rm -rf "$prefix"
    quietly "$client" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" || return
    echo "$*" >"$prefix/.complete"
}

# nuget_fetch PACKAGE VERSION: prints the unpacked package's folder, $JITSCOPE_CACHE/nuget/package/VERSION
# (in lower case). Needs the dotnet part to have run.
nuget_fetch() {
    local folder=$JITSCOPE_CACHE/nuget/${1,,}/$2 project=$JITSCOPE_CACHE/nuget-request/request.csproj
    if [[ ! -f $folder/.nupkg.metadata ]]; then
        say "NuGet: $1 $2"
        mkdir -p "${project%/*}"
        cat >"$project" <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net\$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <UseAppHost>false</UseAppHost>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup><PackageDownload Include="$1" Version="[$2]" /></ItemGroup>
</Project>
END
        dotnet_sdk restore "$project" --packages "$JITSCOPE_CACHE/nuget" --disable-build-servers || return
    fi
    echo "$folder"
}

# nuget_tool NAME: installs the .NET tool $JITSCOPE_CACHE/tools/NAME.
nuget_tool() {
    [[ -x $JITSCOPE_CACHE/tools/$1 ]] && return
    say "NuGet: $1"
    dotnet_sdk tool install "$1" --tool-path "$JITSCOPE_CACHE/tools"
}

# The invariant mode spares us ICU, whose package name changes with each release.
dotnet_sdk() {
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
        quietly "$JITSCOPE_CACHE/dotnet/sdk/dotnet" "$@"
}

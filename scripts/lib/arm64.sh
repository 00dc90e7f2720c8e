# shellcheck shell=bash
# Debian's arm64 packages, unpacked in the cache. The system's own apt and dpkg learn nothing of them.

arm64_apt_get() {
    local state=$JITSCOPE_CACHE/arm64/apt
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    apt-get -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Dir::State="$state" \
        -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none "$@"
}

# arm64_unpack NAME PACKAGE...: unpacks the packages and all they depend on in $JITSCOPE_CACHE/arm64/NAME.
# As with apt, PACKAGE- leaves one out.
arm64_unpack() {
    local folder=$JITSCOPE_CACHE/arm64/$1 archives=$JITSCOPE_CACHE/arm64/apt/archives file
    shift
    [[ -f $folder/.complete && $(<"$folder/.complete") == "$*" ]] && return
    say "apt, for arm64: $*"
    [[ ${arm64_updated:-} ]] || quietly arm64_apt_get update || return
    arm64_updated=yes
    rm -rf "$folder" "$archives"
    quietly arm64_apt_get install --yes --download-only --no-install-recommends "$@" || return
    mkdir -p "$folder"
    for file in "$archives"/*.deb; do
        dpkg --extract "$file" "$folder"
    done
    rm -rf "$archives"
    # An absolute link would lead to the host's file.
    find "$folder" -type l -lname '/*' | while read -r file; do
        ln -sfnr "$folder$(readlink "$file")" "$file"
    done
    echo "$*" >"$folder/.complete"
}

# shellcheck shell=bash
# What every script shares: where things are, and how to complain.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export JITSCOPE_CACHE=${JITSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jitscope}
export JITSCOPE_BUILD=${JITSCOPE_BUILD:-$root/build}

say() {
    printf '== %s\n' "$*" >&2
}

fail() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 2
}

# Prints the comment at the top of the running script for --help, and exits.
help_if_asked() {
    [[ ${1:-} == --help || ${1:-} == -h ]] || return 0
    sed -n '1d; /^#/!q; s/^# \?//p' "$0"
    exit 0
}

have() {
    command -v "$1" >/dev/null
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    local folder=$1
    shift
    # A folder that someone has configured already keeps its generator.
    CMAKE_GENERATOR=Ninja quietly cmake -S "$root" -B "$folder" "$@"
}

# build FOLDER [CMAKE OPTION...]
build() {
    say "building in $1"
    configure "$@"
    quietly cmake --build "$1" --parallel "$(nproc)"
}

# unit_tests FOLDER
unit_tests() {
    say "unit tests in $1"
    (cd "$1" && ctest --output-on-failure --no-tests=error --parallel "$(nproc)")
}

# The distribution's Python, since that is where apt puts pytest.
python() {
    "${JITSCOPE_PYTHON:-/usr/bin/python3}" "$@"
}

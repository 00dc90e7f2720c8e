# shellcheck shell=bash
# The symbols that MONO_XDEBUG needs, for its benchmark. They are unpacked in $JITSCOPE_CACHE/mono-symbols
# and not installed, so that the distribution's Mono stays stripped.

if [[ ! -d $JITSCOPE_CACHE/mono-symbols/usr ]]; then
    say "apt: mono-runtime-dbg, to unpack"
    apt_update
    mkdir -p "$JITSCOPE_CACHE/mono-symbols"
    (cd "$JITSCOPE_CACHE/mono-symbols" && quietly apt-get download mono-runtime-dbg &&
        dpkg --extract mono-runtime-dbg_*.deb . && rm mono-runtime-dbg_*.deb)
fi

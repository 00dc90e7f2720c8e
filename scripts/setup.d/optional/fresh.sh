# shellcheck shell=bash
# For scripts/test-fresh: the least Debian 12 that has git and sudo, in $JITSCOPE_CACHE/fresh.

apt_install debootstrap
if [[ ! -f $JITSCOPE_CACHE/fresh/.complete ]]; then
    say "debootstrap: bookworm"
    rm -rf "$JITSCOPE_CACHE/fresh"
    quietly unshare --mount debootstrap --variant=minbase --include=sudo,git bookworm "$JITSCOPE_CACHE/fresh"
    touch "$JITSCOPE_CACHE/fresh/.complete"
fi

# shellcheck shell=bash
# jitscope gives the commands and the options. Anything else is a file.

_jitscope() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
}

complete -o bashdefault -o default -F _jitscope jitscope

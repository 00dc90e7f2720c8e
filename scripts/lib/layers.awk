# Reports each #include that goes against the layers in docs/architecture.md, for scripts/lint.

BEGIN {
    # A folder may include its own headers, the public ones, and those of earlier words.
    count = split("support isa target,format runtime disasm,unwind diff,symfile,control command,coredistools cli", layers)
    for (level = 1; level <= count; level++)
        for (i = split(layers[level], folders, ","); i > 0; i--)
            rank[folders[i]] = level
}

function report(why) {
    printf "%s:%d: %s: %s\n", FILENAME, FNR, $0, why
    has_failed = 1
}

function is_runtime(name,    ignored, path, exists) {
    path = "core/runtime/" name "/exports.txt"
    exists = (getline ignored < path) >= 0
    close(path)
    return exists
}

/^#include / {
    split(FILENAME, from, "/")
    parts = split(substr($2, 2, length($2) - 2), to, "/")
    if ($2 ~ /^<(gdb|lldb)\//)
        report("the core includes no debugger's header")
    else if ($2 ~ /^</ || to[1] == "jitscope" || parts == 1)
        next
    else if (from[2] == "include")
        report("a public header includes only public ones")
    else if (!(from[2] in rank) || !(to[1] in rank))
        report("one of these folders is in no layer")
    else if (to[1] != from[2] && rank[to[1]] >= rank[from[2]])
        report(from[2] " may not depend on " to[1])
    else if (to[1] == "runtime" && is_runtime(to[2]) && !(from[2] == "runtime" && from[3] == to[2]))
        report("only a runtime's own folder knows of it")
}

END {
    exit has_failed
}

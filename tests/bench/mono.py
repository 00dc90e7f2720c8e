"""Backtraces through Mono's frames, against MONO_XDEBUG and against the debuggers on a C program."""

import tempfile
from functools import partial

from harness import (
    CACHE,
    DEBUGGERS,
    GDBS,
    JITSCOPE,
    PROGRAMS,
    Process,
    compile_c,
    require,
    run,
)
from harness.measure import Report, listing, median_seconds
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS
from harness.sized import sized

WIDE_FRAMES = 64 * 100


def descents(command, frames=WIDE_FRAMES, **options):
    return listing(command, "descend", frames, **options)


def against_xdebug(report, shape, command, frames):
    """MONO_XDEBUG works only if GDB has the runtime's symbols. jitscope does without them."""
    symbols = require(CACHE / "mono-symbols" / "usr" / "lib" / "debug", "run scripts/setup mono-symbols")
    with_symbols = ["-iex", f"set debug-file-directory {symbols}:/usr/lib/debug"]
    with Process(command) as plain, Process(command, env={"MONO_XDEBUG": "gdb"}) as prepared:
        for gdb in GDBS:
            ours = descents(gdb.command([gdb.backtrace_all], pid=plain.pid), frames, env=gdb.env)
            unaided = partial(gdb.command, pid=prepared.pid, plugin=False)
            # It registers methods in batches, so the newest have to be asked for, once.
            run([*unaided(["call mono_xdebug_flush()"]), *with_symbols], status=None)
            theirs = descents([*unaided([gdb.backtrace_all]), *with_symbols], frames)
            stack = descents([JITSCOPE, "stack", "--pid", plain.pid], frames)
            ours, theirs, stack = median_seconds(ours, theirs, stack, rounds=5)
            report.faster(f"gdb {gdb.version} bt, {shape}, against MONO_XDEBUG", ours, theirs, 2)
            report.faster(f"stack, {shape}, against gdb {gdb.version} with MONO_XDEBUG", stack, theirs, 10)


def against_c(report):
    twin = compile_c(PROGRAMS / "wide.c", PROGRAMS / "probe.c")
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Wide")) as managed, Process([twin]) as native:
        for debugger in DEBUGGERS:
            commands = [debugger.backtrace_all]
            ours = descents(debugger.command(commands, pid=managed.pid), env=debugger.env)
            theirs = descents(debugger.command(commands, pid=native.pid, plugin=False))
            report.slower(
                f"{debugger.kind} {debugger.version} bt, wide, against C", *median_seconds(ours, theirs), 1.2
            )


def running(report):
    """The plain debugger is told to pass Mono's signals, and to leave out Mono's own script."""
    sources = [MONO_PROGRAMS / f"{name}.cs" for name in ("Scenes", "Probe", "Witness")]
    launch = DEBIAN_MONO.command(DEBIAN_MONO.mcs, "-unsafe", "-out:Scenes.exe", *sources, options=["-O=-aot"])
    quiet = ["unset environment MONO_XDEBUG", "handle SIG35 SIG36 SIG37 nostop noprint"]
    with tempfile.TemporaryDirectory() as folder:
        for gdb in GDBS:
            session = partial(gdb.run, launch=launch, cwd=folder)
            seconds = median_seconds(partial(session, "run"), partial(session, *quiet, "run", plugin=False))
            report.slower(f"mcs under gdb {gdb.version}, against no plugin", *seconds, 1.1)


def main():
    with Report() as report:
        against_xdebug(report, "wide", DEBIAN_MONO.command(DEBIAN_MONO.program("Wide")), WIDE_FRAMES)
        against_xdebug(report, "640 threads", DEBIAN_MONO.command(sized(), 640, 100, 0), 10 * WIDE_FRAMES)
        against_c(report)
        running(report)


if __name__ == "__main__":
    main()

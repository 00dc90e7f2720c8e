"""Backtraces through .NET frames, against .NET's own tools and against the debuggers on C programs."""

from functools import partial

from harness import (
    CACHE,
    DEBUGGERS,
    JITSCOPE,
    PROGRAMS,
    RUNTIMES,
    Process,
    compile_c,
    compile_csharp,
    parse_backtrace,
    program,
    require,
)
from harness.measure import Report, listing, median_seconds, peak_megabytes

RUNTIME = RUNTIMES[-1]
WIDE_FRAMES, DEEP_FRAMES = 64 * 100, 10_000


def descents(command, frames, **options):
    return listing(command, "descend", frames, **options)


def clrmd(core):
    package = require(CACHE / "nuget" / "microsoft.diagnostics.runtime", "run scripts/setup bench")
    library = next(package.glob("*/lib/net6.0/*.dll"))
    assembly = compile_csharp(PROGRAMS / "ClrStacks.cs", flags=[f"-r:{library}"], beside=[library])
    return RUNTIME.command(assembly, core)


def twin_of(shape):
    return compile_c(PROGRAMS / f"{shape}.c", PROGRAMS / "probe.c")


def stack_against_eu_stack(report):
    """eu-stack knows no managed code, so this is the C program. Both print source lines."""
    with Process([twin_of("wide")]) as process:
        core = process.core("kernel")
        theirs = ["eu-stack", "--source", "-n", 0, "--core", core, "--executable", twin_of("wide")]
        works = [descents(each, WIDE_FRAMES) for each in ([JITSCOPE, "stack", "--core", core], theirs)]
        report.faster("stack, wide C program, core, against eu-stack", *median_seconds(*works), 2)


def stack_against_peers(report):
    lldb = DEBUGGERS[1]
    with RUNTIME.start(program("Wide")) as process:
        # dotnet-stack finds the runtime's socket through TMPDIR.
        env = {"DOTNET_ROOT": RUNTIME.dotnet.parent, "DOTNET_ROLL_FORWARD": "Major", "TMPDIR": process.folder}
        core = process.core("createdump")
        live = [JITSCOPE, "stack", "--pid", process.pid]
        dead = [JITSCOPE, "stack", "--core", core]
        dump = [CACHE / "tools" / "dotnet-dump", "analyze", core, "-c", "clrstack -all", "-c", "exit"]
        stack = [CACHE / "tools" / "dotnet-stack", "report", "-p", process.pid]
        plain = partial(lldb.command, ["bt all"], plugin=False)
        for what, ours, theirs, target in [
            ("core, against dotnet-dump", dead, descents(dump, WIDE_FRAMES, env=env), 10),
            ("core, against ClrMD", dead, descents(clrmd(core), WIDE_FRAMES), 2),
            # It lists at most 100 frames of a thread.
            ("live, against dotnet-stack", live, descents(stack, WIDE_FRAMES // 2, env=env), 10),
            (f"core, against LLDB {lldb.version} alone", dead, plain(core=core, exe=RUNTIME.dotnet), 5),
            (f"live, against LLDB {lldb.version} alone", live, plain(pid=process.pid), 5),
        ]:
            report.faster(
                f"stack, wide, {what}", *median_seconds(descents(ours, WIDE_FRAMES), theirs, rounds=5), target
            )

        report.at_most("stack, wide, live: peak memory", peak_megabytes(live), 100, " MB")
        for path in (core, process.core("gcore")):
            peak = peak_megabytes([JITSCOPE, "stack", "--core", path])
            report.at_most(
                f"stack, wide, {path.stat().st_size >> 20:,} MB core: peak memory", peak, 100, " MB"
            )


def backtrace_against_c(report, shape, frames, rounds):
    twin = twin_of(shape)

    def compare(what, managed_target, native_target):
        for debugger in DEBUGGERS:
            commands = [debugger.backtrace_all]
            ours = debugger.command(commands, **managed_target)
            theirs = debugger.command(commands, plugin=False, **native_target)
            seconds = median_seconds(
                descents(ours, frames, env=debugger.env), descents(theirs, frames), rounds=rounds
            )
            report.slower(f"{debugger.kind} {debugger.version} bt, {shape}, {what}, against C", *seconds, 1.2)

    with RUNTIME.start(program(shape.title())) as managed, Process([twin]) as native:
        compare("live", {"pid": managed.pid}, {"pid": native.pid})
        managed_core, native_core = managed.core("kernel"), native.core("kernel")
        compare("core", {"core": managed_core, "exe": RUNTIME.dotnet}, {"core": native_core, "exe": twin})


def start_up(report):
    launch = [twin_of("deep")]
    for debugger in DEBUGGERS:
        session = partial(debugger.run, debugger.break_at("main"), debugger.start, "bt", launch=launch)
        assert parse_backtrace(session()[2])[0].function == "main"
        seconds = median_seconds(session, partial(session, plugin=False), rounds=15)
        report.slower(
            f"{debugger.kind} {debugger.version} start-up on a C program, against no plugin", *seconds, 1.05
        )


def main():
    with Report() as report:
        stack_against_peers(report)
        stack_against_eu_stack(report)
        backtrace_against_c(report, "wide", WIDE_FRAMES, rounds=5)
        backtrace_against_c(report, "deep", DEEP_FRAMES, rounds=3)
        start_up(report)


if __name__ == "__main__":
    main()

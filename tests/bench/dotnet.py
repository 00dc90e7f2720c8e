"""Backtraces through .NET frames, against .NET's own tools and against the debuggers on C programs."""

from functools import partial

from harness import (
    CACHE,
    DEBUGGERS,
    JITSCOPE,
    LLDB,
    NEWEST,
    PROGRAMS,
    Process,
    compile_c,
    compile_csharp,
    parse_backtrace,
    program,
    require,
)
from harness.measure import Report, listing, median_seconds, peak_megabytes
from harness.sized import sized

WIDE_FRAMES, DEEP_FRAMES = 64 * 100, 10_000


def descents(command, frames, **options):
    return listing(command, "descend", frames, **options)


def clrmd(core):
    package = require(CACHE / "nuget" / "microsoft.diagnostics.runtime", "run scripts/setup bench")
    library = next(package.glob("*/lib/net6.0/*.dll"))
    assembly = compile_csharp(PROGRAMS / "ClrStacks.cs", flags=[f"-r:{library}"], beside=[library])
    return NEWEST.command(assembly, core)


def twin_of(shape):
    return compile_c(PROGRAMS / f"{shape}.c", PROGRAMS / "probe.c")


def stack_against_eu_stack(report, threads, **rounds):
    """eu-stack knows no managed code, so this is the C program. Both print source lines."""
    twin = compile_c(PROGRAMS / "wide.c", PROGRAMS / "probe.c", flags=["-O0", f"-DTHREADS={threads}"])
    with Process([twin]) as process:
        core = process.core("kernel")
        theirs = ["eu-stack", "--source", "-n", 0, "--core", core, "--executable", twin]
        works = [
            descents(each, threads * 100, timeout=900)
            for each in ([JITSCOPE, "stack", "--core", core], theirs)
        ]
        report.faster(
            f"stack, C program of {threads} threads, core, against eu-stack",
            *median_seconds(*works, **rounds),
            2,
        )


def against_dotnet_tools(report, shape, process, core, threads, depth):
    # dotnet-stack finds the runtime's socket through TMPDIR.
    env = {"DOTNET_ROOT": NEWEST.dotnet.parent, "DOTNET_ROLL_FORWARD": "Major", "TMPDIR": process.folder}
    frames = threads * depth
    live = descents([JITSCOPE, "stack", "--pid", process.pid], frames)
    dead = descents([JITSCOPE, "stack", "--core", core], frames)
    dump = [CACHE / "tools" / "dotnet-dump", "analyze", core, "-c", "clrstack -all", "-c", "exit"]
    stack = [CACHE / "tools" / "dotnet-stack", "report", "-p", process.pid]
    peers = [
        ("core, against dotnet-dump", dead, descents(dump, frames, env=env), 10),
        ("core, against ClrMD", dead, descents(clrmd(core), frames), 2),
    ]
    # It lists at most 100 frames of a thread, its own stubs included.
    if depth <= 100:
        peers.append(("live, against dotnet-stack", live, descents(stack, frames // 2, env=env), 10))
    for what, ours, theirs, target in peers:
        # The larger targets were set for the usual size.
        least = target if frames == WIDE_FRAMES else 2
        report.faster(f"stack, {shape}, {what}", *median_seconds(ours, theirs, rounds=5), least)


def large_stacks(report):
    for shape, threads, depth in [("640 threads", 640, 100), ("100,000 frames", 1, 100_000)]:
        with NEWEST.start(sized(), threads, depth, 0) as process:
            against_dotnet_tools(report, shape, process, process.core("createdump"), threads, depth)


def stack_against_peers(report):
    with NEWEST.start(program("Wide")) as process:
        core = process.core("createdump")
        against_dotnet_tools(report, "wide", process, core, 64, 100)
        live = [JITSCOPE, "stack", "--pid", process.pid]
        for what, ours, target in [
            ("core", [JITSCOPE, "stack", "--core", core], {"core": core, "exe": NEWEST.dotnet}),
            ("live", live, {"pid": process.pid}),
        ]:
            theirs = LLDB.command(["bt all"], plugin=False, **target)
            seconds = median_seconds(descents(ours, WIDE_FRAMES), theirs, rounds=5)
            report.faster(f"stack, wide, {what}, against LLDB {LLDB.version} alone", *seconds, 5)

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

    with NEWEST.start(program(shape.title())) as managed, Process([twin]) as native:
        compare("live", {"pid": managed.pid}, {"pid": native.pid})
        managed_core, native_core = managed.core("kernel"), native.core("kernel")
        compare("core", {"core": managed_core, "exe": NEWEST.dotnet}, {"core": native_core, "exe": twin})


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
        large_stacks(report)
        stack_against_eu_stack(report, 64)
        stack_against_eu_stack(report, 640, rounds=1, warm_up=False)  # it takes minutes
        backtrace_against_c(report, "wide", WIDE_FRAMES, rounds=5)
        backtrace_against_c(report, "deep", DEEP_FRAMES, rounds=3)
        start_up(report)


if __name__ == "__main__":
    main()

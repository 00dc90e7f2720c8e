"""What breakpoints and steps in managed code cost."""

import re
import statistics
import tempfile
from functools import partial

from harness import (
    CACHE,
    DEBUGGERS,
    NEWEST,
    PROGRAMS,
    compile_c,
    csharp_compiler,
    program,
    require,
    run,
    source_line,
)
from harness.growth import heading
from harness.measure import Report, median_seconds
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS

STEPS = 500
NEVER = 1_000_000


def ten_pending(debugger):
    places = [f"Elsewhere.Type{index}.Method" for index in range(5)] + [
        f"Elsewhere.cs:{line}" for line in range(1, 6)
    ]
    return [debugger.pick("break ", "b ") + place for place in places]


def to_the_end(debugger, *commands, **options):
    """lldb-server now and then fails near the end, so the program's status is not looked at."""
    said = debugger.run(*commands, debugger.start, **options).text
    assert re.search(r"exited (normally|with status)", said), said


def dotnet_compiler(report, debugger):
    work = partial(to_the_end, debugger, launch=NEWEST.command(*csharp_compiler()))
    plain, idle, armed = median_seconds(
        partial(work, debugger.pass_signal("SIG34"), plugin=False),
        work,
        partial(work, *ten_pending(debugger)),
        rounds=3,
    )
    report.slower(f"{heading(debugger)} Roslyn, no breakpoint, against no plugin", idle, plain, 1.05)
    report.slower(f"{heading(debugger)} Roslyn, ten pending, against no plugin", armed, plain, 1.2)


def empty_breakpoint_on_monos_hook(debugger):
    """The plain debugger gets the address from the runtime's symbols, which jitscope does without."""
    symbols = CACHE / "mono-symbols/usr/lib/debug/usr/bin/mono-sgen"
    listing = run(["nm", require(symbols, "run scripts/setup mono-symbols")]).stdout
    hook, export = (
        int(re.search(rf"(?m)^(\w+) \w {name}$", listing)[1], 16)
        for name in ("mono_jit_info_table_add", "mono_main")
    )
    return debugger.pick(
        [f"break *((char *) mono_main + {hook - export})", f"ignore 1 {NEVER}"],
        [f"breakpoint set --shlib {DEBIAN_MONO.executable.name} --address {hook:#x} --ignore-count {NEVER}"],
    )


def mono_compiler(report, debugger, folder):
    sources = [MONO_PROGRAMS / f"{name}.cs" for name in ("Scenes", "Probe", "Witness")]
    launch = DEBIAN_MONO.command(DEBIAN_MONO.mcs, "-unsafe", "-out:Scenes.exe", *sources, options=["-O=-aot"])
    work = partial(to_the_end, debugger, launch=launch, cwd=folder)
    signals = [debugger.pass_signal(name) for name in ("SIG35", "SIG36", "SIG37")]
    without_xdebug = debugger.pick(["set exec-wrapper env -u MONO_XDEBUG"], [])
    empty = partial(work, *signals, *without_xdebug, *empty_breakpoint_on_monos_hook(debugger), plugin=False)
    times = median_seconds(partial(work, *ten_pending(debugger)), empty, rounds=2)
    report.slower(f"{heading(debugger)} mcs, ten pending, against an empty hook", *times, 1.2)


def seconds_a_step(debugger, launch, source):
    """Timed inside one run, so that starting the program does not count. A breakpoint stays set meanwhile."""
    clock = debugger.pick("shell", "platform shell") + " date +%s.%N"
    place = debugger.pick("break ", "b ") + f"{source.name}:{source_line(source, 'start')}"
    steps = ["next"] * STEPS
    text = debugger.run(
        place, debugger.start, "next", "next", clock, *steps, clock + " -u", launch=launch
    ).text
    assert text.count("@loop") >= STEPS // 6
    start, end = map(float, re.findall(r"(?m)^\d+\.\d+$", text))
    return (end - start) / STEPS


def stepping(report, debugger):
    managed = (NEWEST.command(program("Crowded", optimize=False)), PROGRAMS / "Crowded.cs")
    native = ([compile_c(PROGRAMS / "crowded.c")], PROGRAMS / "crowded.c")
    rounds = [[seconds_a_step(debugger, *twin) for twin in (managed, native)] for _ in range(3)]
    report.slower(
        f"{heading(debugger)} next, 50,000 methods, against C", *map(statistics.median, zip(*rounds)), 1.5
    )


def main():
    with Report() as report, tempfile.TemporaryDirectory() as folder:
        for measure in (stepping, dotnet_compiler, partial(mono_compiler, folder=folder)):
            for debugger in DEBUGGERS:
                measure(report, debugger)


if __name__ == "__main__":
    main()

"""What breakpoints and steps in managed code cost."""

import re
from functools import partial

from harness import DEBUGGERS, PROGRAMS, RUNTIMES, compile_c, csharp_compiler, program, source_line
from harness.measure import Report, median_seconds

RUNTIME = RUNTIMES[-1]
STEPS = 200


def compiler_runs(report, debugger):
    launch = RUNTIME.command(*csharp_compiler())
    pending = [debugger.pick("break", "b") + f" Elsewhere.Type{index}.Method" for index in range(5)]
    pending += [debugger.pick("break", "b") + f" Elsewhere.cs:{index + 1}" for index in range(5)]
    plain = partial(debugger.run, debugger.pass_signal("SIG34"), debugger.start, launch=launch, plugin=False)
    idle = partial(debugger.run, debugger.start, launch=launch)
    armed = partial(debugger.run, *pending, debugger.start, launch=launch)
    plain_time, idle_time, armed_time = median_seconds(plain, idle, armed, rounds=3)
    name = f"{debugger.kind} {debugger.version} C# compiler"
    report.slower(f"{name}, no breakpoint, against no plugin", idle_time, plain_time, 1.05)
    report.slower(f"{name}, ten pending, against no plugin", armed_time, plain_time, 1.2)


def seconds_a_step(debugger, launch, source):
    """Timed inside one run, so that starting the program does not count."""
    clock = debugger.pick("shell", "platform shell") + " date +%s.%N"
    place = f"{source.name}:{source_line(source, 'loop')}"
    once = ["tbreak " + place, debugger.start, "next", "next"]
    text = debugger.run(*once, clock, *["next"] * STEPS, clock + " -u", launch=launch).text
    start, end = map(float, re.findall(r"(?m)^\d+\.\d+$", text))
    return (end - start) / STEPS


def stepping(report, debugger):
    managed = seconds_a_step(debugger, RUNTIME.command(program("Crowded")), PROGRAMS / "Crowded.cs")
    native = seconds_a_step(debugger, [compile_c(PROGRAMS / "crowded.c")], PROGRAMS / "crowded.c")
    report.slower(f"{debugger.kind} {debugger.version} next, 50,000 methods, against C", managed, native, 1.5)


def main():
    with Report() as report:
        for debugger in DEBUGGERS:
            stepping(report, debugger)
        for debugger in DEBUGGERS:
            compiler_runs(report, debugger)


if __name__ == "__main__":
    main()

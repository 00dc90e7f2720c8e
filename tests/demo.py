"""What scripts/demo shows."""

import shlex
import sys
import tempfile

from harness import GDB, JITSCOPE, LLDB, NEWEST, PROGRAMS, Missing, parse_backtrace, program
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS

EXPECTED = ["probe_stop", "Shop.Ledger<int>.Post", "Shop.Program.OnOrder", "probe_call", "Shop.Program.Main"]


def show(title, debugger, launch, plugin):
    commands = [debugger.break_at("probe_stop"), debugger.start, "bt"]
    with tempfile.TemporaryDirectory() as folder:
        said = debugger.run(*commands, launch=launch, plugin=plugin, cwd=folder, env={"TMPDIR": folder})
    backtrace = said[2]
    print(f"\n== {title}\n{backtrace.rstrip()}", flush=True)
    return [frame.function for frame in parse_backtrace(backtrace)]


def command_line():
    try:
        return NEWEST.command(program("Demo"))
    except Missing:
        return DEBIAN_MONO.command(DEBIAN_MONO.compile(PROGRAMS / "MonoDemo.cs", MONO_PROGRAMS / "Probe.cs"))


def main():
    launch = command_line()
    for debugger in (GDB, LLDB):
        name = f"{debugger.kind.upper()} {debugger.version}"
        show(f"{name} alone", debugger, launch, plugin=False)
        functions = show(f"{name} with jitscope", debugger, launch, plugin=True)
        if not set(EXPECTED) <= set(functions):
            sys.exit(f"{name} did not show all of {', '.join(EXPECTED)}")

    print("\n== To look around yourself, run one of these, then `b probe_stop`, `run`, `bt`, `up` and `list`")
    print(shlex.join(map(str, [JITSCOPE, "gdb", "--args", *launch])))
    print(shlex.join(map(str, [JITSCOPE, "lldb", "--", *launch])))


if __name__ == "__main__":
    main()

"""A long session in one debugger grows no more with jitscope than without it, and its files are private."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import DEBUGGERS, GDB, RUNTIMES, SCALE, compile_csharp, program, run, source_line
from harness.mono import DEBIAN_MONO
from system_calls import strace

HERE = Path(__file__).parent
SOURCE = HERE / "Stops.cs"
NEWEST = RUNTIMES[-1]
# JITSCOPE_TEST_SCALE=16 makes 1,008 stops and 20 runs, after those that fill the caches.
STOPS, RUNS = 63 * SCALE, 1 + SCALE + SCALE // 5
FIRST_STOPS, FIRST_RUNS = (60, 3) if SCALE > 1 else (30, 2)
RUNTIME_SIGNALS = ["SIGRTMIN", "SIGPWR", "SIGXCPU"]
SESSIONS = [(NEWEST, debugger) for debugger in DEBUGGERS[:2]]
if SCALE > 1:
    SESSIONS += [(RUNTIMES[0], DEBUGGERS[2]), (RUNTIMES[1], DEBUGGERS[3])]
    SESSIONS += [(DEBIAN_MONO, debugger) for debugger in DEBUGGERS[:2]]


class Footprint(NamedTuple):
    kilobytes: int
    descriptors: int
    mappings: int
    temporary_files: int

    def __sub__(self, earlier):
        return Footprint(*(now - then for now, then in zip(self, earlier)))


# The allocator's leftovers come and go. So do up to 18 small symbol files, for which GDB has two descriptors.
FOR_STOPS = Footprint(kilobytes=2000, descriptors=36, mappings=24, temporary_files=0)
# LLDB keeps its last 512 packets, and the address of every section at each stop where a file came or went.
FOR_STOPS_IN_LLDB = FOR_STOPS._replace(kilobytes=FOR_STOPS.kilobytes + 2000 + 8 * STOPS)
# GDB's heap takes a few runs to settle.
FOR_RUNS = FOR_STOPS._replace(kilobytes=12000)


def growth(runtime, debugger, folder, plugin):
    """What the stops add, and what the runs add."""
    if runtime is DEBIAN_MONO:
        assembly = runtime.compile(SOURCE, flags=["-debug", "-define:MONO"])
        launch = runtime.command(assembly, options=["--debug=mdb-optimizations"])
    else:
        launch = runtime.command(compile_csharp(SOURCE, optimize=False))
    measure = [debugger.pick("shell ", "platform shell --host -- ") + str(HERE / "footprint.sh")]
    # With jitscope the stops are at a line of C#, which is more work.
    line = f"{SOURCE.name}:{source_line(SOURCE, 'after')}"
    begin = [f"b {line}" if plugin else debugger.break_at("probe_stop"), debugger.start]
    if not plugin:
        begin[1:1] = debugger.pick(
            ["handle all nostop noprint pass"], [*map(debugger.pass_signal, RUNTIME_SIGNALS)]
        )
    looks = ["bt", debugger.pick("info locals", "frame variable"), *["gcinfo"] * plugin]
    stop, rerun = [*looks, "continue"], ["kill", debugger.start, *looks]
    commands = begin + stop * FIRST_STOPS + measure + stop * STOPS + measure
    commands += rerun * FIRST_RUNS + measure + rerun * RUNS + measure

    folder.mkdir()
    # Otherwise each new thread of LLDB's gets a heap of its own, up to eight for each processor.
    env = {**debugger.env, "TMPDIR": folder, "MALLOC_ARENA_MAX": 1}
    # Not from a file, since LLDB would collect all that its commands print.
    words = debugger.command(commands, launch=launch, plugin=plugin)
    said = run(words, env=env, cwd=folder, merge=True, timeout=180 * SCALE).stdout
    found = [Footprint(*map(int, line.split())) for line in re.findall(r"^footprint (.*)", said, re.M)]
    assert len(found) == 4, said[-4000:]
    assert not plugin or said.count("Stops.Main") >= STOPS + RUNS
    assert not list(folder.glob("jitscope*")) and not any(each.temporary_files for each in found)
    return found[1] - found[0], found[3] - found[2]


@pytest.mark.parametrize(("runtime", "debugger"), SESSIONS, ids=str)
def test_stops_and_runs(runtime, debugger, tmp_path):
    ours, plain = (growth(runtime, debugger, tmp_path / str(plugin), plugin) for plugin in (True, False))
    print(f"{STOPS} stops and {RUNS} runs add {ours}; without jitscope, {plain}")
    allowances = debugger.pick(FOR_STOPS, FOR_STOPS_IN_LLDB), FOR_RUNS
    for our, their, allowance in zip(ours, plain, allowances):
        for name, more, usual, allowed in zip(Footprint._fields, our, their, allowance):
            assert more <= max(usual, 0) + allowed, f"{name}: {our}, against {their}"


def made_in_tmpdir(debugger, folder, **target):
    """The calls that made something directly in TMPDIR, while the debugger showed a backtrace."""
    temporary, log = folder / "tmp é", folder / "calls"
    temporary.mkdir()
    watching = strace("-f", "--seccomp-bpf", "-e", "trace=/^(mkdir|open|creat)", "-o", log)
    run([*watching, *debugger.command(["bt"], **target)], env={**debugger.env, "TMPDIR": temporary})
    assert not list(temporary.iterdir())
    calls = re.findall(r'^\d+ +(.*/tmp \\303\\251/[^/]*".*)', log.read_text(), re.M)
    return [call for call in calls if call.startswith(("mkdir", "creat")) or "O_CREAT" in call]


@pytest.mark.parametrize("debugger", DEBUGGERS[:2], ids=str)
def test_temporary_files_are_private(debugger, tmp_path):
    with NEWEST.start(program("Demo")) as process:
        made = made_in_tmpdir(debugger, tmp_path, core=process.core("kernel"), exe=NEWEST.dotnet)
    # GDB's symbol files are in memory.
    assert bool(made) == (debugger.kind == "lldb")
    assert all(re.match(r"mkdir.*, 0700\b", call) for call in made)


def test_unloaded_assemblies_leave_room_for_breakpoints():
    """.NET announces code for 1,000 methods, and each copy of the assembly has eight that are wanted."""
    copies, line = 150, source_line(SOURCE, "forward")
    said = GDB.run(
        f"break {SOURCE.name}:{line}",
        f"ignore 1 {copies - 1}",
        "jitscope break Stops.*",
        "condition 2 0",
        "run",
        "bt",
        launch=NEWEST.command(compile_csharp(SOURCE, optimize=False)),
    )
    assert f"Stops.ThroughNewAssembly (round={3 * copies - 1})" in said[5]
    assert "announces new code for only" not in said.text

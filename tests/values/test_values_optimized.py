"""A variable has its true value or none: at every instruction, in callers' frames, and after OSR."""

import json
import re
from pathlib import Path

import pytest

from harness import GDB, JIT_AT_ONCE, LLDB, NEWEST, RUNTIMES, compile_csharp
from harness.mono import DEBIAN_MONO, RECORD_VARIABLES, Mono

SOURCE = Path(__file__).with_name("Optimized.cs")

ARGUMENTS = {
    "a": 101,
    "b": 102,
    "c": 103.5,
    "pair": 105,
    "cell": 4242,
    "d": 106,
    "e": 107,
    "f": 108,
    "g": 109.25,
}
TRUE_VALUES = {**ARGUMENTS, "item": 1, "first": 1101, "half": 51.75, "second": 1203}


@pytest.mark.parametrize(
    ("runtime", "env"),
    [*((each, JIT_AT_ONCE) for each in RUNTIMES), (RUNTIMES[0], {}), (NEWEST, {}), (DEBIAN_MONO, {})],
    ids=lambda value: "optimized" if value is JIT_AT_ONCE else str(value or "plain"),
)
def test_every_instruction(runtime, env):
    if isinstance(runtime, Mono):
        launch = runtime.command(runtime.compile(SOURCE), options=RECORD_VARIABLES)
    else:
        launch = runtime.command(compile_csharp(SOURCE))
    script = SOURCE.with_name("every_instruction.py")
    said = GDB.run("jitscope break Optimized.Work", GDB.start, f"source {script}", launch=launch, env=env)
    assert "Traceback" not in said[2]
    steps = [json.loads(line[5:]) for line in said[2].splitlines() if line.startswith("step ")]

    assert steps[0]["offset"] == 0
    assert sum(step["is_caller"] for step in steps) > 20
    seen = set()
    for step in steps:
        for name, value in step["variables"].items():
            # Unoptimized code clears its locals first.
            is_unassigned = (
                not env and value == 0 and name in ("first", "half", "second") and name not in seen
            )
            assert value == TRUE_VALUES[name] or is_unassigned, (name, step)
            seen |= set() if is_unassigned else {name}
    assert seen >= set(TRUE_VALUES) - ({"pair"} if env else set())
    assert not steps[-1]["variables"], "the frame is gone by the return"


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
def test_after_on_stack_replacement(runtime, debugger):
    with runtime.start(compile_csharp(SOURCE), "loop") as process:
        (select,) = debugger.select_functions("Optimized.Loop", pid=process.pid)
        commands = [debugger.show(name) for name in ("limit", "total", "i", "cell->content")]
        said = debugger.run(select, *commands, "jitscope disasm", pid=process.pid)
    assert "OSR" in said[5]
    assert [said[index].split()[-1] for index in range(1, 5)] == ["1000000", "1800007", "900000", "4242"]


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
def test_says_what_is_optimized_away(debugger):
    with NEWEST.start(compile_csharp(SOURCE), env=JIT_AT_ONCE) as process:
        said = debugger.run("bt", pid=process.pid)
    assert re.search(r"Optimized\.Main ?\(arguments=<(optimized out|unavailable)>\)", said[0])

"""No name outlives its code, and looking changes nothing."""

import os
import re
import shlex
import sys

import pytest

from harness import (
    NEWEST,
    PROGRAMS,
    RUNTIMES,
    Missing,
    Process,
    compile_c,
    frames_of,
    parse_backtrace,
    program,
    run,
    stack_threads,
)
from harness.expectations import DEEP, DEMO, assert_stack


def native_program():
    return compile_c(PROGRAMS / "wide.c", PROGRAMS / "probe.c")


def test_running_again_with_other_code_at_the_same_addresses(runtime, debugger):
    if run(["setarch", "--addr-no-randomize", "true"], status=None).returncode:
        raise Missing("address randomization cannot be turned off here")
    said = debugger.run(
        debugger.pick("set disable-randomization on", "settings set target.disable-aslr true"),
        debugger.break_at("probe_stop"),
        debugger.start,
        "bt",
        "kill",
        debugger.pick("set args ", "settings set target.run-args ") + str(program("Demo")),
        debugger.start,
        "bt",
        launch=runtime.command(program("Deep")),
    )
    assert_stack(parse_backtrace(said[3]), DEEP)
    assert_stack(parse_backtrace(said[7]), DEMO)
    assert "Deep." not in said[6] + said[7]


def through_exec(debugger):
    return debugger.pick("set follow-exec-mode same", "settings set target.process.stop-on-exec false")


def after_exec(debugger, launch):
    """The backtraces at the first two stops."""
    commands = [
        through_exec(debugger),
        debugger.break_at("probe_stop"),
        debugger.start,
        "bt",
        "continue",
        "bt",
    ]
    # lldb-server dies at about one in ten execs by a process with threads, with or without the plugin.
    for _ in range(8):
        said = debugger.run(*commands, launch=launch, status=None)
        if "lost connection" not in said.text:
            return parse_backtrace(said[3]), parse_backtrace(said[5])
    pytest.fail(said.text)


@pytest.mark.parametrize("runtime", [RUNTIMES[0], NEWEST], ids=str)
def test_exec_of_another_dotnet_program(runtime, debugger):
    before, after = after_exec(debugger, runtime.command(program("Reborn"), *NEWEST.command(program("Demo"))))
    assert "Reborn.Main" in [frame.function for frame in before]
    assert_stack(after, DEMO)


def test_exec_of_a_native_program(debugger):
    before, after = after_exec(debugger, NEWEST.command(program("Reborn"), native_program()))
    assert "Reborn.Main" in [frame.function for frame in before]
    assert [frame.function for frame in after[:2]] == ["probe_stop", "main"]


def test_exec_from_a_wrapper(debugger):
    launch = ["/usr/bin/env", *NEWEST.command(program("Demo"))]
    said = debugger.run(
        through_exec(debugger), debugger.break_at("probe_stop"), debugger.start, "bt", launch=launch
    )
    assert_stack(parse_backtrace(said[3]), DEMO)


@pytest.mark.parametrize("kind", ["method", "assembly"])
def test_unloaded_code_and_reused_addresses(runtime, debugger, kind):
    names = [f"Round{number}" for number in range(5)]
    search = debugger.pick("info functions Round[0-9]", "image lookup -r -s Round[0-9]")
    said = debugger.run(
        debugger.break_at("probe_stop"),
        debugger.start,
        *["bt", search, "continue"] * len(names),
        launch=runtime.command(program("Unloading"), kind, len(names)),
    )
    addresses = set()
    for name, backtrace, known in zip(names, said[2::3], said[3::3]):
        assert set(re.findall(r"Round\d", backtrace)) == {name}
        assert set(re.findall(r"Round\d", known)) == {name}
        addresses |= {frame.pc for frame in parse_backtrace(backtrace) if name in (frame.function or "")}
    assert len(addresses) < len(names) or kind == "assembly", "no address was used twice"


def test_looking_writes_nothing(runtime, debugger):
    with runtime.start(program("Demo")) as process:
        process.freeze()
        digest = [
            sys.executable,
            os.path.join(os.path.dirname(__file__), "memory_digest.py"),
            str(process.pid),
        ]
        before = run(digest).stdout
        assert_stack(frames_of(stack_threads("--pid", process.pid)[process.tid]), DEMO)
        # The debugger is still attached when the second digest is taken, so it cannot have undone anything.
        shell = debugger.shell(shlex.join(digest))
        said = debugger.run(debugger.backtrace_all, "up 3", shell, "detach", pid=process.pid)
    assert "Shop.Program.Main" in said[0]
    assert said[2].split() == before.split()


def test_native_program_is_debugged_as_without_the_plugin(debugger):
    def transcripts(*commands, **target):
        both = [debugger.run(*commands, plugin=plugin, **target) for plugin in (True, False)]
        return [
            [re.sub(r"0x[0-9a-f]+|(LWP|[Pp]rocess|Thread) \d+", "", text) for text in said.outputs]
            for said in both
        ]

    looks = ["bt", "up", "list", debugger.pick("info breakpoints", "breakpoint list")]
    modules = debugger.pick("info sharedlibrary", "image list --basename")
    launch = [compile_c(PROGRAMS / "deep.c", PROGRAMS / "probe.c")]
    ours, plain = transcripts(
        debugger.break_at("descend"), debugger.start, *looks, "next", modules, launch=launch
    )
    assert ours[2:] == plain[2:]
    assert "main" in ours[2]
    with Process([native_program()]) as process:
        ours, plain = transcripts(
            *looks, modules, debugger.pick("info signals SIG34", "process handle SIGRTMIN"), pid=process.pid
        )
    assert ours == plain

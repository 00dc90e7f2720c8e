"""Stacks of C on arm64: a link register, signed return addresses and a signal frame."""

import json
from pathlib import Path

from harness import PROGRAMS, Frame, source_line, stack_threads
from harness.arm64 import Emulated, cross_compile

SOURCE = Path(__file__).with_name("signalled.c")


def signalled():
    return cross_compile(SOURCE, PROGRAMS / "probe.c", flags=["-mbranch-protection=standard"])


def assert_signalled(threads):
    main, parked = ([Frame.of(frame) for frame in thread["frames"]] for thread in threads)
    marks = {"on_fault": "handler", "leaf": "leaf", "callback": "callback", "main": "main"}
    assert [frame.place for frame in main if frame.file == SOURCE.name] == [
        (function, SOURCE.name, source_line(SOURCE, mark)) for function, mark in marks.items()
    ]
    assert [frame["kind"] for frame in threads[0]["frames"]].count("signal") == 1
    assert "park" in [frame.function for frame in parked]
    assert [thread["end"] for thread in threads] == ["outermost"] * 2


def test_core():
    with Emulated([signalled()]) as process:
        threads = stack_threads(*process.target(process.core()))
    assert_signalled([threads[tid] for tid in sorted(threads, key=lambda tid: tid != process.pid)])


def test_stub():
    with Emulated([signalled()], debugged=True) as process:
        said = process.debug(
            "handle SIGSEGV nostop noprint pass", "break probe_stop", "continue", "jitscope stack --json"
        )
    assert_signalled(json.loads(said[3])["threads"])


def test_a_thread_that_has_not_run_yet():
    """qemu's stub fails when two threads meet one breakpoint, so the parent gets the child's registers."""
    to_the_call = [
        "break main",
        "continue",
        "find /w /1 (char *) clone, +200, 0xd4000001",
        "break *$_",
        "continue",
    ]
    as_parent, as_child = "set $pc += 4, $x0 = 1", "set $x0 = 0, $sp = $x1"
    with Emulated([cross_compile(PROGRAMS / "two_threads.c")], debugged=True) as process:
        said = process.debug(
            *to_the_call, as_parent, "jitscope stack --json", as_child, "jitscope stack --json"
        )
    (parent,), (child,) = (json.loads(said[index])["threads"] for index in (-3, -1))
    assert "main" in [frame["function"] for frame in parent["frames"]]
    assert len(child["frames"]) == 1 and parent["end"] == child["end"] == "outermost"

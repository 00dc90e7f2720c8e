"""`jitscope stack` on .NET programs, live and from cores."""

import json
import os
import signal
import time

import pytest

from harness import (
    CORE_KINDS,
    GDB,
    NEWEST,
    PROGRAMS,
    SCALE,
    assert_all_complete,
    compile_c,
    frames_of,
    jitscope,
    program,
    stack_threads,
)
from harness.expectations import DEEP, DEMO, HIJACKED, SPIN, WIDE, assert_stack

FIRST_THREADS = {"Deep": DEEP, "Spin": SPIN, "Hijacked": HIJACKED}
BUSY_CHAIN = [f"Busy.Link{number}" for number in range(1, 6)]


@pytest.mark.parametrize("optimize", [False, True], ids=["debug", "release"])
def test_live_process_is_shown_and_left_running(runtime, optimize):
    with runtime.start(program("Demo", optimize=optimize)) as process:
        threads = stack_threads("--pid", process.pid)
        assert process.finish() == 0
    assert_all_complete(threads)
    assert_stack(frames_of(threads[process.tid]), DEMO)
    kinds = {frame["function"]: frame["kind"] for frame in threads[process.tid]["frames"]}
    assert (kinds["probe_call"], kinds["Shop.Program.Main"]) == ("native", "managed")


def test_text_has_name_file_and_line(runtime):
    with runtime.start(program("Demo")) as process:
        lines = jitscope("stack", "--pid", process.pid).stdout.splitlines()
    for function, file, number in DEMO:
        assert any(function in line and f"/{file}:{number}" in line for line in lines), lines


@pytest.mark.parametrize("kind", CORE_KINDS)
def test_core_gives_what_the_process_gave(runtime, kind):
    with runtime.start(program("Demo")) as process:
        live = stack_threads("--pid", process.pid, "--registers")[process.tid]["frames"]
        threads = stack_threads("--core", process.core(kind), "--registers")
    assert_all_complete(threads)
    assert_stack(frames_of(threads[process.tid]), DEMO)
    # The innermost frame's scratch registers depend on how the system call was interrupted.
    assert threads[process.tid]["frames"][1:] == live[1:]


def test_wide(runtime):
    with runtime.start(program("Wide")) as process:
        threads = stack_threads("--pid", process.pid)
    assert_all_complete(threads)
    stacks = [frames_of(thread) for thread in threads.values()]
    parked = [frames for frames in stacks if any(frame.function == "probe_park" for frame in frames)]
    assert len(parked) == 64
    for frames in parked:
        assert_stack(frames, WIDE)


@pytest.mark.parametrize("name", FIRST_THREADS)
def test_first_thread(runtime, name):
    with runtime.start(program(name)) as process:
        for target in (lambda: ("--pid", process.pid), lambda: ("--core", process.core("kernel"))):
            threads = stack_threads(*target())
            assert_all_complete(threads)
            assert_stack(frames_of(threads[process.pid]), FIRST_THREADS[name])


def test_random_stops_during_collections(runtime):
    depths = set()
    with runtime.start(program("Busy")) as process:
        for _ in range(100 * SCALE):
            # Stopping all threads at once catches more collections half begun than attaching does.
            os.kill(process.pid, signal.SIGSTOP)
            threads = stack_threads("--pid", process.pid)
            os.kill(process.pid, signal.SIGCONT)
            time.sleep(0.002)

            assert_all_complete(threads)
            stacks = [[frame["function"] for frame in thread["frames"]] for thread in threads.values()]
            workers = [stack for stack in stacks if BUSY_CHAIN[0] in stack]
            assert len(workers) == 3, stacks
            for stack in workers:
                chain = [function for function in reversed(stack) if function in BUSY_CHAIN]
                assert chain == BUSY_CHAIN[: len(chain)], stack
                assert "probe_call" in stack or len(chain) < 3, stack
                depths.add(len(chain))
        assert process.finish() == 0
    assert len(depths) > 1


def test_a_thread_that_has_not_run_yet():
    """It stands just after the system call that made it, and so may its parent."""
    catch = ["catch syscall clone clone3", "run", "delete", "break *$pc if $rax == 0", "continue"]
    said = GDB.run(*catch, "jitscope stack --json", launch=[compile_c(PROGRAMS / "two_threads.c")])
    parent, child = json.loads(said[-1])["threads"]
    assert "main" in [frame["function"] for frame in parent["frames"]]
    assert len(child["frames"]) == 1 and parent["end"] == child["end"] == "outermost"


def test_threads_that_come_and_go():
    with NEWEST.start(program("Churn")) as process:
        for _ in range(100 * SCALE):
            assert_all_complete(stack_threads("--pid", process.pid))

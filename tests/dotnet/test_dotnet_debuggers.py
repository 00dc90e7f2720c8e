"""The debuggers' own commands on .NET programs."""

import functools
import re

import pytest

from harness import (
    CORE_KINDS,
    NEWEST,
    RUNTIMES,
    SCALE,
    parse_backtrace,
    parse_threads,
    program,
    stack_threads,
)
from harness.expectations import (
    DEEP,
    DEMO,
    HIJACKED,
    SPIN,
    WIDE,
    assert_same_frames,
    assert_stack,
    reaches_first_frame,
)

# Tier-up inlines methods at a moment that differs from run to run.
NO_TIER_UP = {"DOTNET_TC_CallCountThreshold": "ffff"}


def test_launch(runtime, debugger):
    launch = runtime.command(program("Demo"))
    said = debugger.run(debugger.break_at("probe_stop"), debugger.start, "bt", "continue", launch=launch)
    assert_stack(parse_backtrace(said[2]), DEMO)
    assert re.search("exited normally|exited with status = 0", said[3])
    assert not re.search("error|Traceback|Backtrace stopped", said.text)


def test_attach_and_detach(runtime, debugger):
    with runtime.start(program("Demo")) as process:
        said = debugger.run("bt", "detach", pid=process.pid)
        assert process.finish() == 0
    assert_stack(parse_backtrace(said[0]), DEMO)


@pytest.fixture(scope="module", params=CORE_KINDS)
def demo_core(request, runtime):
    with runtime.start(program("Demo")) as process:
        yield process.core(request.param)


def test_core(runtime, demo_core, debugger):
    said = debugger.run(debugger.backtrace_all, core=demo_core, exe=runtime.dotnet)
    threads = parse_threads(said[0])
    (main,) = (frames for frames in threads if any(frame.function == "probe_stop" for frame in frames))
    assert_stack(main, DEMO)
    assert all(map(reaches_first_frame, threads)), said[0]


def test_up_frame_and_list(runtime, debugger):
    with runtime.start(program("Demo")) as process:
        # Selecting a frame is the first command, so nothing before it can have loaded the names.
        (select,) = debugger.select_functions(DEMO[0][0], pid=process.pid)
        said = debugger.run(select, "up", debugger.pick("frame", "frame info"), "list", pid=process.pid)
    assert [parse_backtrace(said[index])[0].place for index in range(3)] == [DEMO[0], DEMO[1], DEMO[1]]
    assert "// @post" in said[0]
    assert "// @order" in said[1]
    assert "static int Checkout(int amount)" in said[3] or "// @checkout" in said[3]


def assert_stop_line(text):
    function, file, line = SPIN[0]
    assert re.search(rf"{re.escape(function)}\b.* at \S*{file}:{line}\b", text), text
    assert "// @spin" in text


def test_stop_line_on_a_signal(runtime, debugger):
    assert_stop_line(debugger.run(debugger.start, launch=runtime.command(program("Spin")))[0])


@pytest.mark.parametrize("how", ["attach", "core"])
def test_stop_line_on_opening(debugger, how):
    with NEWEST.start(program("Spin")) as process:
        target = (
            {"pid": process.pid}
            if how == "attach"
            else {"core": process.core("kernel"), "exe": NEWEST.dotnet}
        )
        said = debugger.run(debugger.pick("frame", "frame select 0"), **target)
    assert_stop_line(said[0])
    # LLDB prints no stop line for a core, and before 21 it runs no hook on attaching.
    if debugger.kind == "gdb" or (how == "attach" and debugger.version >= 21):
        assert_stop_line(said.opening)


def test_all_threads(debugger):
    with NEWEST.start(program("Wide")) as process:
        threads = parse_threads(debugger.run(debugger.backtrace_all, pid=process.pid)[0])
    parked = [frames for frames in threads if any(frame.function == "probe_park" for frame in frames)]
    assert len(parked) == 64
    for frames in parked:
        assert_stack(frames, WIDE)


def test_deep(debugger):
    with NEWEST.start(program("Deep")) as process:
        said = debugger.run("bt", core=process.core("kernel"), exe=NEWEST.dotnet)
    assert_stack(parse_backtrace(said[0]), DEEP)


def test_hijacked_return_address(runtime, debugger):
    with runtime.start(program("Hijacked")) as process:
        assert_stack(parse_backtrace(debugger.run("bt", pid=process.pid)[0]), HIJACKED)


@functools.cache
def scene_threads(runtime):
    """What `jitscope stack`, which is checked against the oracles, shows at each stop of Frames.cs."""
    with runtime.start(program("Frames"), env=NO_TIER_UP) as process:
        threads = []
        while True:
            threads.append(stack_threads("--pid", process.pid)[process.tid])
            if process.lines[0] == "scene Tier1":
                return threads
            process.resume()


def test_every_kind_of_frame(runtime, debugger):
    threads = scene_threads(runtime)
    set_up = [debugger.break_at("probe_stop"), debugger.start, debugger.pass_signal("SIGSEGV")]
    commands = [*set_up, *["bt", "continue"] * len(threads)]
    said = debugger.run(*commands, launch=runtime.command(program("Frames")), env=NO_TIER_UP)
    for backtrace, thread in zip(said[len(set_up) :: 2], threads):
        assert_same_frames(parse_backtrace(backtrace), thread)


def test_collections_do_not_stop_the_debugger(runtime, debugger):
    # GDB reports an error of its own if a thread gets a signal just as the process exits.
    said = debugger.run(debugger.start, launch=runtime.command(program("Busy")), status=None)
    assert "survived" in said.text
    assert not re.search("SIG34|SIGRTMIN", said.text)


def test_random_stops_during_collections(runtime, debugger):
    with runtime.start(program("Busy")) as process:
        for _ in range(3 * SCALE):
            said = debugger.run(debugger.backtrace_all, pid=process.pid)
            threads = parse_threads(said[0])
            workers = [frames for frames in threads if "Busy.Link1" in [frame.function for frame in frames]]
            # The collector reads files, and LLDB 19 cannot get out of glibc's stdio even in a C program.
            lost = [frames for frames in threads if (frames[-1].function or "").startswith("_IO_new_")]
            assert not lost or str(debugger) == "lldb", said[0]
            assert 3 - len(lost) <= len(workers) <= 3, said[0]
            # At such a stop it has also been seen to end the main thread's stack just before glibc.
            judged = workers if lost else threads
            assert all(reaches_first_frame(frames) for frames in judged if frames not in lost), said[0]
        assert process.finish() == 0


@pytest.mark.parametrize(
    ("runtime", "tiered"), [(RUNTIMES[0], 1), (NEWEST, 0)], ids=["net8-tier-0", "net10-optimized"]
)
def test_callers_at_each_instruction(runtime, tiered, debugger):
    set_up = [debugger.break_at("probe_call"), debugger.start, debugger.pass_signal("SIGURG"), "continue"]
    said = debugger.run(
        *set_up,
        *["stepi", "bt"] * 400,
        launch=runtime.command(program("Stepping"), "calls"),
        env={"DOTNET_TieredCompilation": tiered},
    )
    backtraces = said[len(set_up) + 1 :: 2]
    stacks = [parse_backtrace(backtrace) for backtrace in backtraces]
    for before, after, text in zip(stacks, stacks[1:], backtraces[1:]):
        old, new = ([frame.pc for frame in frames[1:]] for frames in (before, after))
        assert old in (new, new[1:]) or old[1:] == new, f"{before}\nbecame\n{text}"
        assert "Stepping.Main" in [frame.function for frame in after], text
    assert {"Stepping.CalledBack", "Stepping.Calls", "Stepping.Leaf"} <= {
        frames[0].function for frames in stacks
    }

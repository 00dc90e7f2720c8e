"""`next`, `step` and `finish` by C# line, and faults that are the runtime's business."""

import itertools
import re

import pytest

from harness import GDBS, NEWEST, parse_backtrace
from harness.mono import DEBIAN_MONO, QUIET_CRASHES
from shop import Shop


def trail(shop, first, *steps, scene="steps"):
    """The function and line after each step from the marked line."""
    commands = [part for step in steps for part in (step, "bt 1")]
    out = shop.launch(scene, shop.break_at(first), shop.debugger.start, *commands, "continue")
    assert "total 28" in out.text and "exited" in out[-1]
    frames = [parse_backtrace(out[index])[0] for index in range(3, 3 + 2 * len(steps), 2)]
    return [(frame.function, frame.line) for frame in frames]


def test_next_step_and_finish(shop):
    def steps(mark):
        return ("Shop.Program.Steps", shop.line(mark))

    # Roslyn gives a method's opening brace code of its own.
    brace = 0 if shop.is_mono else 1
    assert trail(shop, "@first", "next", "next", "step", "next", "finish", "next", "step", "finish") == [
        steps("second"),
        steps("call"),
        ("Shop.Ledger<int>.Post", shop.line("post") - brace),
        ("Shop.Ledger<int>.Post", shop.line("posted") - brace),
        steps("call"),
        steps("virtual"),
        ("Shop.Item.Price", shop.line("price") - brace),
        steps("virtual"),
    ]


def test_until(shop):
    until = shop.debugger.pick(f"until {shop.line('last')}", f"thread until {shop.line('last')}")
    assert trail(shop, "@first", until) == [("Shop.Program.Steps", shop.line("last"))]


def test_step_into_c_and_back_into_csharp(shop):
    functions = [function for function, _ in trail(shop, "@interop", "step", "step")]
    assert functions == ["probe_call", "Shop.Program.CalledBack"]


def test_steps_return_through_the_wrappers(shop):
    places = trail(shop, "@called-back", *["next"] * 6)
    functions = [function for function, _ in itertools.groupby(function for function, _ in places)]
    assert functions[:3] == ["Shop.Program.CalledBack", "probe_call", "Shop.Program.Steps"]
    assert all(line for _, line in places)


@pytest.mark.parametrize(
    ("first", "count", "marks"),
    [
        ("@try", 11, ["finally", "refuse", "catch", "handled"]),
        ("@throw", 8, ["unwinding", "catch", "handled"]),
    ],
)
def test_next_follows_exceptions_and_finally_blocks(shop, first, count, marks):
    places = trail(shop, first, *["next"] * count, scene="handlers")
    marked = {shop.line(mark): mark for mark in ("finally", "refuse", "unwinding", "catch", "handled")}
    lines = [line for _, line in places]
    assert [marked[line] for line in lines if line in marked] == marks
    assert all(lines[: lines.index(shop.line("handled"))])


def test_steps_while_another_thread_collects(shop):
    with shop.runtime.start(shop.assembly(), "spin") as process:
        first = f"tbreak Shop.cs:{shop.line('spin')}"
        out = shop.debugger.run(first, "continue", *["next", "bt 1"] * 30, "detach", pid=process.pid)
        frames = [parse_backtrace(said)[0] for said in out[3:-1:2]]
        assert {frame.function for frame in frames} == {"Shop.Program.Spin"}
        assert sum(frame.line == shop.line("spin") for frame in frames) >= 4
        assert process.finish() == 0


@pytest.mark.parametrize("runtime", [NEWEST, DEBIAN_MONO], ids=str)
@pytest.mark.parametrize("debugger", GDBS, ids=str)
def test_non_stop_mode(runtime, debugger):
    shop = Shop(runtime, debugger)
    steps = ["step", "bt 1", "finish", "next", "bt 1", "continue -a"]
    out = shop.launch("steps", "set non-stop on", shop.break_at("@call"), "run", *steps)
    assert parse_backtrace(out[4])[0].function == "Shop.Ledger<int>.Post"
    assert parse_backtrace(out[7])[0].line == shop.line("virtual")
    assert "total 28" in out.text


def test_finish_shows_the_result(shop):
    launch = shop.runtime.command(shop.assembly(), "steps", **shop.recording_variables)
    out = shop.debugger.run(shop.break_at("@posted"), shop.debugger.start, "finish", launch=launch)
    assert re.search(r"(Value returned is|Return value:) .*= 2\n", out[2])


def test_the_users_own_signal_settings_win(shop):
    commands = [shop.break_at("@main"), shop.debugger.start, shop.debugger.pass_signal("SIGSEGV"), "continue"]
    out = shop.launch("faults", *commands, env=QUIET_CRASHES)
    assert "caught zero" in out.text
    assert re.search(r"terminated with signal SIGSEGV|exited with status = 11|signal SIGABRT", out[3])


def test_managed_faults_pass_and_a_native_one_stops(shop):
    out = shop.launch("faults", shop.debugger.start, *shop.debugger.pick(["bt"], []))
    assert "caught null" in out.text and "caught zero" in out.text
    stop = out.text.partition("caught zero")[2]
    assert "SIGSEGV" in stop and "strlen" in stop

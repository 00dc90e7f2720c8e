"""`next`, `step` and `finish` by C# line, and faults that are the runtime's business."""

from harness import parse_backtrace


def trail(shop, first, *steps):
    """The function and line after each step from the marked line."""
    commands = [part for step in steps for part in (step, "bt 1")]
    out = shop.launch("steps", shop.break_at(first), shop.debugger.start, *commands, "continue")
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


def test_managed_faults_pass_and_a_native_one_stops(shop):
    out = shop.launch("faults", shop.debugger.start, *shop.debugger.pick(["bt"], []))
    assert "caught null" in out.text and "caught zero" in out.text
    stop = out.text.partition("caught zero")[2]
    assert "SIGSEGV" in stop and "strlen" in stop

"""What the stacks of the programs in tests/programs must look like."""

import re

from .frames import Frame, at

PROBE_CALL = at("probe_call", "probe.c", "call")
DEMO = [
    at("Shop.Ledger<int>.Post", "Demo.cs", "post"),
    at("Shop.Program.OnOrder", "Demo.cs", "order"),
    PROBE_CALL,
    at("Shop.Program.Checkout", "Demo.cs", "checkout"),
    at("Shop.Program.Main", "Demo.cs", "main"),
]
DEMO_WITHOUT_LINES = [place if place == PROBE_CALL else (place[0], None, None) for place in DEMO]
SPIN = [at("Spin.Forever", "Spin.cs", "spin"), at("Spin.Main", "Spin.cs", "main")]
HIJACKED = [
    at("Hijacked.Victim", "Hijacked.cs", "victim"),
    at("Hijacked.Loop", "Hijacked.cs", "loop"),
    at("Hijacked.Main", "Hijacked.cs", "main"),
]
DEEP = [
    at("Deep.Descend", "Deep.cs", "bottom"),
    *[at("Deep.Descend", "Deep.cs", "descend")] * 9999,
    at("Deep.Main", "Deep.cs", "main"),
]


def _wide():
    descend, cross = (at("Wide.Descend", "Wide.cs", mark) for mark in ("descend", "cross"))
    crossing = [at("Wide.Reenter", "Wide.cs", "reenter"), PROBE_CALL, cross]
    places = [at("Wide.Descend", "Wide.cs", "bottom")]
    for depth in range(2, 101):
        places += [descend] if depth % 20 else crossing
    return [*places, at("Wide.Work", "Wide.cs", "work")]


WIDE = _wide()


def is_marshalling(function):
    """Whether this is the code that the runtime writes for a call between C# and C, or to call Main."""
    return bool(function and re.search(r"IL_STUB_|^Probe\.|\.CallDelegate$|\.CallEntryPoint$", function))


def reaches_first_frame(frames):
    roots = [frame.function or "" for frame in frames[-3:]]
    return any("__libc_start_main" in name or "clone" in name for name in roots)


def assert_stack(frames, places):
    """The places follow one another with only marshalling between, and the stack goes on to its root."""
    shown = "\n".join(map(str, frames[:60]))
    found = [frame.place for frame in frames if not is_marshalling(frame.function)]
    assert places[0] in found, f"no {places[0]} in\n{shown}"
    start = found.index(places[0])
    assert found[start : start + len(places)] == places, shown
    assert reaches_first_frame(frames), frames[-5:]


def assert_same_frames(frames, thread):
    """A debugger shows each managed frame that `jitscope stack` does, in the same order."""
    managed = [Frame.of(frame) for frame in thread["frames"] if frame["kind"] == "managed"]
    functions = {frame.function for frame in managed}
    assert [frame.place for frame in frames if frame.function in functions] == [
        frame.place for frame in managed
    ]
    assert reaches_first_frame(frames), frames[-5:]

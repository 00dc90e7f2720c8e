"""What the stacks of Scenes.cs and Crash.cs should be, on any build of Mono."""

import functools
import re

from harness import Frame, at, parse_backtrace, run, without_type_arguments
from harness.mono import MONO_PROGRAMS

SCENES, CRASH, FAULTS = (MONO_PROGRAMS / name for name in ("Scenes.cs", "Crash.cs", "faults.c"))


def managed_places(thread):
    assert thread["end"] == "outermost"
    return [Frame.of(frame).place for frame in thread["frames"] if frame["kind"] == "managed"]


@functools.cache
def own_traces(mono):
    """What Mono says of each scene under --debug. It has lines only for what it compiles itself."""
    traces = {}
    for line in run(mono.command(mono.program("Scenes"), options=["--debug", "-O=-aot"])).stdout.splitlines():
        kind, *fields = re.split(r"\t|(?<=^scene) ", line)
        if kind == "scene":
            frames = traces[fields[0]] = []
        elif kind == "frame":
            frames.append((fields[0], fields[1] or None, int(fields[2]) or None))
    return traces


def assert_agrees(scene, thread, expected):
    # Mono counts a P/Invoke or an internal call as a frame, which for us is a stub.
    frames = [
        (
            without_type_arguments(frame["function"].removeprefix("[managed-to-native] ")),
            *Frame.of(frame).place[1:],
        )
        for frame in thread["frames"]
        if frame["kind"] == "managed" or (frame["function"] or "").startswith("[managed-to-native]")
    ]
    assert [name for name, *_ in frames[:2]] == ["Probe.Stop", "Witness.Stop"]
    frames = frames[2:]
    if scene in THROWERS:  # Mono leaves out the frames that are still on the stack below the handler
        handler = next(i for i, frame in enumerate(frames) if re.search("Filter|Finally", frame[0]))
        parent = next(i for i, frame in enumerate(frames) if i > handler and frame[0] == frames[handler][0])
        del frames[handler + 1 : parent + 1]
    if scene == "Domain":  # Mono looks for lines in the current domain only
        assert all(line for _, _, line in frames)
        frames[1:] = [(name, None, None) for name, *_ in frames[1:]]
    if scene == "Dynamic":
        expected = [(name.removeprefix("System.Object."), *rest) for name, *rest in expected]
    assert thread["end"] == "outermost"
    assert frames == expected, scene


def places(text):
    return [frame.place for frame in parse_backtrace(text)]


def assert_in_order(expected, found):
    assert [place for place in found if place in expected] == expected


INTEROP = [
    at("Shop.Scenes.CalledBack", SCENES, "called-back"),
    at("Shop.Scenes.Interop", SCENES, "interop"),
    at("Shop.Scenes.Main", SCENES, "main"),
]


# The frame that throws, in each scene that stops in a handler.
THROWERS = {
    "Filter": at("Shop.Scenes.Throw", SCENES, "throw"),
    "Unwinding": at("Shop.Scenes.Throw", SCENES, "throw"),
    "Null": at("Shop.Scenes.Length", SCENES, "null"),
    "Divide": at("Shop.Scenes.Divide", SCENES, "divide"),
    "Index": at("Shop.Scenes.Sum", SCENES, "index"),
}


def assert_has_possible_roots(report):
    """For what `gcinfo` prints of Roots.cs."""
    assert "scanned conservatively" in report
    for description in ('"young"', '"old"', "Roots.Node", "long[]", "byte[]", "List<int>"):
        assert description in report
    assert "Roots.Impostor" not in report


def callers_of_the_crash(mark):
    descent = at("Crash.Descend", CRASH, "descend")
    return [at("Crash.Descend", CRASH, mark), descent, descent, at("Crash.Main", CRASH, "main")]


FAULT = [at("fault_leaf", FAULTS, "leaf"), at("fault_segv", FAULTS, "segv"), *callers_of_the_crash("segv")]

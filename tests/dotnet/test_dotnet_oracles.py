"""Frames and registers against the DAC's stack walk; names and lines against the program's own StackTrace."""

import json

import pytest

from expectations import at, frames_of, is_marshalling
from harness import csharp_compiler, program, run, stack_threads, tool

# In a handler both oracles show the method's own frame in place of the handler's, and nothing in between.
HANDLERS = {"Catch", "Filter", "Finally", "NullReference"}


def scenes(process, last):
    """Takes the program through its stops, giving each one's name and thread."""
    while True:
        scene = process.lines[0].removeprefix("scene ")
        thread = stack_threads("--pid", process.pid, "--thread", process.tid, "--registers")[process.tid]
        assert thread["end"] == "outermost", scene
        yield scene, thread
        if scene == last:
            return
        process.resume()


def managed_frames(thread):
    frames = thread["frames"]
    return [frame for frame in frames if frame["kind"] == "managed" and not is_marshalling(frame["function"])]


def assert_agrees_with_dac(process, thread, scene):
    listed = json.loads(run([tool("dac_stack"), process.pid]).stdout)[str(process.tid)]
    theirs = [{name: int(value, 16) for name, value in frame["registers"].items()} for frame in listed]
    frames = thread["frames"]
    ours = {int(frame["sp"], 16): (callee, frame) for callee, frame in zip(frames, frames[1:])}
    assert len(theirs) >= 2
    for registers in theirs:
        callee, frame = ours[registers["rsp"]]
        found = {name: int(value, 16) for name, value in frame["registers"].items() if name in registers}
        # Where precompiled code calls C, the DAC has only what a helper noted just before the call.
        if callee["kind"] == "native" and frame["tier"] == "ReadyToRun":
            assert 0 <= found["rip"] - registers["rip"] < 100
            assert found["rbp"] == registers["rbp"]
        else:
            assert found == registers, (scene, frame["function"])
    if scene not in HANDLERS:
        confirmed = {registers["rsp"] for registers in theirs}
        assert [frame for frame in managed_frames(thread) if int(frame["sp"], 16) not in confirmed] == [], (
            scene
        )
    return len(theirs)


def without_type_arguments(function):
    """A bracket after a dot begins a name that the compiler made up, such as <Main>b__0."""
    kept, depth = "", 0
    for character in function:
        if depth or (character == "<" and kept[-1:].isalnum()):
            depth += {"<": 1, ">": -1}.get(character, 0)
        else:
            kept += character
    return kept


def assert_agrees_with_stack_trace(process, thread, scene):
    told = [line.split("\t")[1:] for line in process.lines if line.startswith("frame\t")]
    theirs = [(without_type_arguments(name), file or None, int(line) or None) for name, file, line in told]
    frames = frames_of({"frames": managed_frames(thread)})
    ours = [(without_type_arguments(frame.function), frame.file, frame.line) for frame in frames]
    if scene == "FromBytes":
        # The runtime looks for no PDB for an assembly without a path; jitscope follows the path inside it.
        theirs[theirs.index(("Frames.Scenes.Forward", None, None))] = at(
            "Frames.Scenes.Forward", "Frames.cs", "forward"
        )
    assert ours[0][0] == "Witness.Stop"
    assert ours[1:] == [place for place in theirs if not is_marshalling(place[0])], scene


@pytest.mark.parametrize("optimize", [False, True], ids=["debug", "release"])
def test_every_kind_of_frame(runtime, optimize):
    with runtime.start(program("Frames", optimize=optimize)) as process:
        for scene, thread in scenes(process, last="Tier1"):
            assert_agrees_with_dac(process, thread, scene)
            if scene not in HANDLERS:
                assert_agrees_with_stack_trace(process, thread, scene)


@pytest.mark.parametrize("env", [{}, {"DOTNET_TieredCompilation": 0}], ids=["tiered", "optimized"])
def test_the_csharp_compiler(runtime, env):
    compared = 0
    with runtime.start(*csharp_compiler("--witness"), env=env) as process:
        for scene, thread in scenes(process, last="end"):
            compared += assert_agrees_with_dac(process, thread, scene)
            assert_agrees_with_stack_trace(process, thread, scene)
        assert process.finish() == 0
    print(f"{runtime}: {compared} frames")
    assert compared > 300


def scene_frames(runtime, scene):
    with runtime.start(program("Frames"), scene) as process:
        ((_, thread),) = scenes(process, last=scene)
    return managed_frames(thread)


@pytest.mark.parametrize(
    ("scene", "marks"),
    [
        ("Catch", [("Catch", "catch"), ("Throw", "throw"), ("Catch", "try")]),
        (
            "Filter",
            [("Accept", "accept"), ("Filter", "filter"), ("Throw", "throw"), ("Filter", "try-filter")],
        ),
        ("Finally", [("Finally", "finally"), ("Throw", "throw"), ("Finally", "try-finally")]),
        (
            "NullReference",
            [("NullReference", "caught-null"), ("ValueOf", "fault"), ("NullReference", "null")],
        ),
    ],
    ids=["catch", "filter", "finally", "null"],
)
def test_handler_is_shown_above_the_throw(runtime, scene, marks):
    frames = frames_of({"frames": scene_frames(runtime, scene)})
    expected = [
        at(f"Frames.Scenes.{method}", "Frames.cs", mark) for method, mark in [*marks, ("Main", "main")]
    ]
    assert [frame.place for frame in frames if frame.file == "Frames.cs"] == expected


def test_type_arguments_are_spelled_as_in_csharp(runtime):
    functions = [frame["function"] for frame in scene_frames(runtime, "Generics")]
    assert [function for function in functions if function.startswith("Frames.Box")] == [
        "Frames.Box<byte>.Lid<double>.Lift<char>",
        "Frames.Box<System.Collections.Generic.KeyValuePair<long, bool>>.Open",
        "Frames.Box<System.__Canon>.Open",
        "Frames.Box<int>.Open",
    ]


@pytest.mark.parametrize(
    ("scene", "function", "tier"),
    [
        ("Tier0", "Frames.Scenes.Tier0", "Tier-0"),
        ("Tier1", "Frames.Scenes.Hot", "Tier-1"),
        ("Optimized", "Frames.Scenes.Optimized", "Optimized"),
        ("Osr", "Frames.Scenes.Osr", "OSR"),
        ("ReadyToRun", "System.Collections.Generic.List<System.__Canon>.Sort", "ReadyToRun"),
    ],
    ids=["Tier0", "Tier1", "Optimized", "Osr", "ReadyToRun"],
)
def test_tiers(runtime, scene, function, tier):
    assert tier in {frame["function"]: frame["tier"] for frame in scene_frames(runtime, scene)}[function]

"""Frames and registers against the DAC's stack walk; names and lines against the program's own StackTrace."""

import pytest

from harness import JIT_AT_ONCE, at, csharp_compiler, frames_of, program, stack_threads
from oracles import HANDLERS, assert_agrees_with_dac, assert_agrees_with_stack_trace, managed_frames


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


@pytest.mark.parametrize("optimize", [False, True], ids=["debug", "release"])
def test_every_kind_of_frame(runtime, optimize):
    with runtime.start(program("Frames", optimize=optimize)) as process:
        for scene, thread in scenes(process, last="Tier1"):
            assert_agrees_with_dac(process, thread, scene)
            if scene not in HANDLERS:
                assert_agrees_with_stack_trace(process.lines, thread, scene)


@pytest.mark.parametrize("env", [{}, JIT_AT_ONCE], ids=["tiered", "optimized"])
def test_the_csharp_compiler(runtime, env):
    compared = 0
    with runtime.start(*csharp_compiler("--witness"), env=env) as process:
        for scene, thread in scenes(process, last="end"):
            compared += assert_agrees_with_dac(process, thread, scene)
            assert_agrees_with_stack_trace(process.lines, thread, scene)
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

"""Methods that .NET 11 itself suspends and resumes: their frames, state, code, breakpoints and variables."""

import re
import shutil
from pathlib import Path

import pytest

from harness import (
    GDB,
    JIT_AT_ONCE,
    LLDB,
    PROGRAMS,
    at,
    compile_csharp,
    frames_of,
    jitscope,
    jitscope_json,
    parse_backtrace,
    source_line,
    stack_threads,
)
from harness.dotnet import NET11

SOURCE = Path(__file__).with_name("Awaiting.cs")
FETCH = "Awaiting.Fetch<System.__Canon>"
THUNK = "[async thunk of Awaiting.Total]"


def awaiting(optimize):
    sources = [SOURCE, PROGRAMS / "Probe.cs", PROGRAMS / "Witness.cs"]
    flags = ["-features:runtime-async=on"]
    return compile_csharp(*sources, optimize=optimize, flags=flags, against=NET11.framework)


@pytest.fixture(scope="module")
def precompiled(tmp_path_factory):
    assembly = awaiting(optimize=True)
    folder = shutil.copytree(assembly.parent, tmp_path_factory.mktemp("precompiled") / "program")
    return NET11.crossgen([assembly], folder / assembly.name)


def own_places(thread):
    """The frames of Awaiting.cs, in the words of the program's StackTrace."""
    frames = [frame for frame in frames_of(thread) if frame.file == SOURCE.name]
    return [f"frame\t{frame.function.partition('<')[0]}\t{frame.file}\t{frame.line}" for frame in frames]


@pytest.mark.parametrize("form", ["debug", "optimized", "precompiled"])
def test_frames_and_roots_before_and_after_an_await(form, precompiled):
    assembly = precompiled if form == "precompiled" else awaiting(optimize=form != "debug")
    with NET11.start(assembly, env=JIT_AT_ONCE) as process:
        for scene in ("Started", "Resumed", "Returned"):
            assert process.lines[0] == f"scene {scene}"
            thread = stack_threads("--pid", process.pid, "--thread", process.tid)[process.tid]
            assert thread["end"] == "outermost"
            assert own_places(thread) == [line for line in process.lines if SOURCE.name in line]
            assert (THUNK in str(thread)) == (scene == "Started")
            roots = jitscope("gcinfo", "--pid", process.pid).stdout
            assert not re.search("BAD ROOT|not judged", roots)
            assert re.search(r"CompilerServices\.Continuation_\d+", roots) or scene != "Resumed"
            process.resume()


def assert_async_code_is_named(*source):
    listings = jitscope_json("disasm", *source, "Awaiting.*")["methods"]
    assert "unknown" not in {
        item["kind"] for listing in listings for row in listing["instructions"] for item in row["references"]
    }
    text = jitscope("disasm", *source, "Awaiting.Total").stdout
    assert "Awaiting.Forward(string) async]" in text
    assert re.search(r"CompilerServices\.Continuation_\d+", text)
    return listings


def test_precompiled_async_code(precompiled):
    listings = assert_async_code_is_named(precompiled)
    lines = {
        listing["signature"].partition(")")[2]: {row["line"] for row in listing["instructions"]} - {None}
        for listing in listings
        if listing["name"] == "Awaiting.Total"
    }
    assert source_line(SOURCE, "forward") in lines.pop(" async")
    assert lines == {"": set(), " async resumption": set()}


def test_two_runs_have_the_same_code(tmp_path):
    for name in ("a", "b"):
        command = NET11.command(awaiting(optimize=True))
        jitscope("snapshot", "--repeatable", "-o", tmp_path / name, "--", *command)
    assert_async_code_is_named(tmp_path / "a")
    survey = jitscope("disasm", tmp_path / "a", "Awaiting.Survey").stdout
    called = re.findall(r"r11, IStock\.(\w+)\(\)( async)?", survey)
    assert list(map("".join, called)) == ["Refill async", "Count", "Count async", "Price", "Weight"]
    methods = jitscope_json("asmdiff", tmp_path / "a", tmp_path / "b", status=None)["methods"]
    assert {FETCH, THUNK, "IL_STUB_AsyncResume"} <= {method["name"] for method in methods}
    assert [method for method in methods if method["verdict"] in ("different", "unresolved")] == []


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
def test_breakpoints_steps_and_variables(debugger):
    def at_line(mark):
        return f"b {SOURCE.name}:{source_line(SOURCE, mark)}"

    show = debugger.show
    said = debugger.run(
        *(at_line(mark) for mark in ("forward", "resumed", "native")),
        *(debugger.start, "bt"),
        *("step", "next", "next", "bt 1", show("amount")),
        *("continue", "bt", show("amount"), show("label")),
        *("continue", show("total"), "step", "bt 1"),
        launch=NET11.command(awaiting(optimize=False)),
    )
    assert [frame.function for frame in parse_backtrace(said[4])[:3]] == [
        "Awaiting.Total",
        THUNK,
        "Awaiting.Main",
    ], said.text
    assert parse_backtrace(said[8])[0].place == at("Awaiting.Forward", SOURCE, "fetch")
    resumed = parse_backtrace(said[11])
    assert resumed[0].place == at(FETCH, SOURCE, "resumed")
    assert at("Awaiting.Main", SOURCE, "open") in [frame.place for frame in resumed]
    assert [said[index].split()[-1] for index in (9, 12, 15)] == ["7", "7", "14"]
    assert '"order 7"' in said[13]
    assert parse_backtrace(said[17])[0].function == "probe_stop"

"""Metadata as .NET holds it: emitted at run time, or in a file that has changed since the core was made."""

import shutil

import pytest

from format_samples import PROGRAMS as OWN_PROGRAMS
from harness import NEWEST, PROGRAMS, compile_csharp, jitscope, jitscope_json, program, stack_threads

PROBE = PROGRAMS / "Probe.cs"


def emitted_frames(process):
    frames = stack_threads("--pid", process.pid)[process.tid]["frames"]
    return [frame["function"] + frame["signature"] for frame in frames if "Made" in (frame["function"] or "")]


def test_emitted_methods_are_named(runtime):
    with runtime.start(compile_csharp(OWN_PROGRAMS / "Emitter.cs", PROBE)) as process:
        assert emitted_frames(process) == ["Made.Small.First(System.Action)"]
        process.resume()
        assert emitted_frames(process) == [
            "Made.Outer.Inner<int>.AMethodWithANameThatFillsTheHeap2998(System.Action)"
        ]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """The folders of a program, then of edits to it that add no row to any table."""
    edits = [
        ("", ""),
        ("Checkout(42);", "Checkout(42) * 1000003 / 1000003;"),
        ("posted ", "was posted "),
        ("Checkout", "CheckoutAtOnce"),
    ]
    folders = []
    for old, new in edits:
        source = tmp_path_factory.mktemp("edit") / "Demo.cs"
        source.write_text((PROGRAMS / "Demo.cs").read_text().replace(old, new))
        folders.append(compile_csharp(source, PROBE).parent)
    return folders


def test_core_of_a_program_that_was_rebuilt(runtime, builds, tmp_path):
    shutil.copytree(builds[0], tmp_path, dirs_exist_ok=True)
    with runtime.start(tmp_path / "Demo.dll") as process:
        core = process.core("kernel")
        assert "Demo.cs:" in jitscope("stack", "--core", core).stdout
        for rebuilt in builds[1:]:
            shutil.copytree(rebuilt, tmp_path, dirs_exist_ok=True)
            result = jitscope("stack", "--core", core)
            assert "Demo.cs:" not in result.stdout
            assert "Demo.dll is not the build that the program loaded" in result.stderr


@pytest.mark.parametrize(
    "pattern", ["Queue.Peek", "Queue..ctor", "List<*>.Add", "IList.get_Item", "Dictionary*.TryInsert"]
)
def test_ruling_out_by_name_loses_no_method(pattern):
    """A pattern that ends in a glob rules nothing out."""
    runtime = NEWEST

    def found(*source, ending):
        methods = jitscope_json("disasm", *source, pattern[:-1] + ending)["methods"]
        return [
            (method["name"], method["size"]) for method in methods if method["name"].endswith(pattern[-3:])
        ]

    with runtime.start(program("Demo")) as process:
        for source in (["--pid", process.pid], [runtime.framework / "System.Private.CoreLib.dll"]):
            assert found(*source, ending=pattern[-1]) == found(*source, ending="?") != []

"""Mono's method records in bulk, its layouts, and its heap."""

import json
import re

import pytest

from harness import PROGRAMS, Process, compile_c, jitscope, run, stack_threads, tool
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS, MONO_RELEASES, Mono
from scenes import assert_has_possible_roots


def methods_of(process):
    """What the runtime is, and a record of each method."""
    runtime, *methods = map(json.loads, run([tool("mono_methods"), process.pid]).stdout.splitlines())
    return runtime, methods


@pytest.fixture(scope="module")
def survey(mono):
    """From the runtime as it was installed, so that it has DWARF if it is from conda-forge."""
    with Process([mono.original, mono.program("Scenes"), "Instance"]) as process:
        return methods_of(process)


def test_the_known_layout_is_the_one_in_the_runtimes_dwarf(mono, survey):
    runtime = survey[0]
    assert runtime["runtime"].startswith(f"Mono {mono.release}.")
    assert runtime["agrees_with_dwarf"] is (None if mono == DEBIAN_MONO else True)


def test_every_method_decodes(survey):
    methods = [method for method in survey[1] if method["tier"]]
    assert len(methods) > 20_000
    assert [method for method in methods if method["failures"] or not method["returns"]] == []
    # A constructor that the compiler made has no lines, nor has what mcs makes of an expression body.
    assert sum(method["lines"] for method in methods) > 0.85 * len(methods)


def test_aot_methods_are_named_as_the_images_symbols_are(survey):
    methods = [method for method in survey[1] if method["image"] and method["tier"] and not method["is_stub"]]
    symbols = {}
    for image in {method["image"] for method in methods}:
        for line in run(["nm", "--defined-only", image]).stdout.splitlines():
            address, _, name = line.split(maxsplit=2)
            symbols.setdefault((image, int(address, 16)), []).append(name)
    for method in methods:
        last_word = re.findall(r"[A-Za-z0-9]+", re.sub(r"(?<=\w)<[^.]*(\.[^>]*)?>+$", "", method["name"]))[-1]
        assert any(last_word in name for name in symbols[method["image"], method["offset"]]), method


@pytest.mark.parametrize("option", ["--debug", "--debug=mdb-optimizations"])
def test_variables_are_there_only_if_mono_records_them(mono, option):
    with mono.start(mono.program("Scenes"), "Plain", options=[option, "-O=-aot"]) as process:
        (plain,) = (method for method in methods_of(process)[1] if method["name"] == "Shop.Scenes.Plain")
        variables = {variable["name"]: variable for variable in plain["variables"]}
        if option == "--debug":
            assert variables == {}
            return
        assert list(variables) == ["count", "label", "total", "grid", "lists", "text", "doubled"]
        frames = stack_threads("--pid", process.pid, "--registers")[process.tid]["frames"]
        registers = next(frame for frame in frames if frame["function"] == plain["name"])["registers"]

        def value_of(variable):
            value = int(registers[variable["base"]], 16)
            if not variable["in_memory"]:
                return value & 0xFFFFFFFF
            with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
                memory.seek(value + variable["offset"])
                return int.from_bytes(memory.read(4), "little")

        assert [value_of(variables[name]) for name in ("count", "doubled")] == [21, 42]


def other_layout(*flags):
    flags = ["-O0", "-rdynamic", "-fno-eliminate-unused-debug-types", *flags]
    return compile_c(MONO_PROGRAMS / "other_layout.c", PROGRAMS / "probe.c", flags=flags)


@pytest.mark.parametrize("dwarf", ["-gdwarf-4", "-gdwarf-5"])
def test_an_unknown_layout_is_taken_from_dwarf(dwarf):
    with Process([other_layout(dwarf)]) as process:
        thread = stack_threads("--pid", process.pid)[process.tid]
    assert [frame["function"] for frame in thread["frames"]][1:4] == ["probe_stop", "Fork.Engine.Run", "main"]
    assert thread["end"] == "outermost"


def test_an_unknown_layout_without_dwarf_is_reported():
    with Process([other_layout("-g0")]) as process:
        result = jitscope("stack", "--pid", process.pid)
    assert re.search("unknown layout.*no debug information.*install", result.stderr)
    assert "probe_stop" in result.stdout


@pytest.mark.parametrize("build", [*MONO_RELEASES, Mono("6.8", "boehm")], ids=str)
def test_words_that_point_into_the_heap_are_possible_roots(build):
    with build.start(build.program("Roots")) as process:
        report = jitscope("gcinfo", "--pid", process.pid, "--thread", process.tid).stdout
    assert_has_possible_roots(report)


def test_new_code_and_assemblies_are_announced_from_the_start(mono):
    news = run(
        [tool("mono_watch"), *mono.command(mono.program("Scenes"), "Generics", "Domain")]
    ).stdout.splitlines()
    assert (
        news.index("assembly Scenes.exe")
        < news.index("code Shop.Scenes.Main")
        < news.index("code Shop.Box<int>.Open")
    )
    assert {"code Shop.Guest.Visit", "assembly System.dll"} <= set(news)


def test_an_aot_image_is_announced_once_its_methods_can_be_found(mono):
    news = run([tool("mono_watch"), *mono.command(mono.mcs, "--version")]).stdout.splitlines()
    assert "assembly mcs.exe" in news[: news.index("image with Mono.CSharp.Driver.Main")]

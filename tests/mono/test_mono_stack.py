"""`jitscope stack` on Mono, against Mono's own StackTrace."""

import functools
import re
import shutil

import pytest

from harness import at, jitscope, run, source_line, stack_threads
from harness.mono import DEBIAN_MONO, MONO_RELEASES, MONO_VARIANTS, Mono, mono_sources
from scenes import SCENES, THROWERS, assert_agrees, managed_places, own_traces


def scenes_of(process):
    """Yields the name of each scene, while the program is stopped in it."""
    while True:
        name = process.lines[0].split()[1]
        yield name
        if name == "Collections":
            return
        process.resume()


@functools.cache
def our_traces(mono, *options):
    with mono.start(mono.program("Scenes"), options=options) as process:
        return {name: stack_threads("--pid", process.pid)[process.tid] for name in scenes_of(process)}


@pytest.mark.parametrize("build", MONO_RELEASES + MONO_VARIANTS, ids=str)
def test_frames_agree_with_mono_without_any_flag(build):
    expected = own_traces(Mono(build.release))
    found = our_traces(build)
    assert found.keys() == expected.keys()
    for scene, thread in found.items():
        assert_agrees(scene, thread, expected[scene])


def test_frames_agree_with_mono_under_debug(mono):
    for scene, thread in our_traces(mono, "--debug").items():
        assert_agrees(scene, thread, own_traces(mono)[scene])


def test_generic_instances_are_spelled_as_in_csharp(mono):
    names = [name for name, *_ in managed_places(our_traces(mono)["Generics"]) if "Box" in name]
    assert names == [
        "Shop.Box<byte>.Lid<double>.Lift<char>",
        "Shop.Box<System.Collections.Generic.KeyValuePair<long, bool>>.Open",
        "Shop.Box<T>.Open",
        "Shop.Box<int>.Open",
    ]


def test_the_class_library_is_aot_code(mono):
    frames = our_traces(mono)["Library"]["frames"]
    assert [frame["tier"] for frame in frames if frame["function"] == "System.Array.Sort<T>"] == ["AOT"]


@pytest.mark.parametrize("scene", THROWERS)
def test_a_handler_is_shown_above_the_thrower(mono, scene):
    thread = our_traces(mono)[scene]
    assert THROWERS[scene] in managed_places(thread)
    assert "[trampoline] call_filter" in [frame["function"] for frame in thread["frames"]]


def test_c_frames_and_wrappers_lie_between_managed_ones(mono):
    names = [frame["function"] for frame in our_traces(mono)["Interop"]["frames"]]
    assert names[names.index("Shop.Scenes.CalledBack") + 1 :][:4] == [
        "[native-to-managed] Shop.Scenes.CalledBack",
        "probe_call",
        "[managed-to-native] Probe.Call",
        "Shop.Scenes.Interop",
    ]


@pytest.mark.parametrize("kind", ["kernel", "gcore"])
def test_a_core_gives_the_same_frames_as_the_process(mono, kind):
    with mono.start(mono.program("Scenes"), "Library") as process:
        live = managed_places(stack_threads("--pid", process.pid)[process.tid])
        assert managed_places(stack_threads("--core", process.core(kind))[process.tid]) == live
    assert live[-1] == at("Shop.Scenes.Main", SCENES, "main")


@pytest.mark.parametrize("mono", [DEBIAN_MONO, Mono("4.8")], ids=str)
def test_a_programs_own_aot_image(mono, tmp_path):
    folder = shutil.copytree(mono.program("Scenes").parent, tmp_path / "my prógram")
    # The compiler hands its paths to the assembler unquoted.
    run([mono.original, "--aot=outfile=image.so", folder / "Scenes.exe"], cwd=tmp_path)
    (tmp_path / "image.so").rename(folder / "Scenes.exe.so")
    with mono.start(folder / "Scenes.exe") as process:
        for scene in scenes_of(process):
            thread = stack_threads("--pid", process.pid)[process.tid]
            assert_agrees(scene, thread, own_traces(mono)[scene])
            assert [
                frame["tier"] for frame in thread["frames"] if frame["function"] == "Shop.Scenes.Main"
            ] == ["AOT"]


def test_an_unloaded_domain_leaves_no_methods():
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), "Domain", "Plain") as process:
        visit = ["disasm", "--pid", process.pid, "Shop.Guest.Visit"]
        assert "Witness.Stop" in jitscope(*visit).stdout
        process.resume()
        assert "matches 'Shop.Guest.Visit'" in jitscope(*visit, status=2).stderr


def test_the_interpreter_is_reported():
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), "Plain", options=["--interpreter"]) as process:
        result = jitscope("stack", "--pid", process.pid)
    assert "interpreter: managed frames are not shown" in result.stderr
    assert "probe_stop" in result.stdout
    assert "Shop.Scenes.Plain" not in result.stdout


@pytest.fixture
def copy(tmp_path):
    """Scenes.exe in a folder of the test's own."""
    return shutil.copytree(DEBIAN_MONO.program("Scenes").parent, tmp_path / "copy") / "Scenes.exe"


def plain_frame(process):
    result = jitscope("stack", "--pid", process.pid)
    return next(line for line in result.stdout.splitlines() if "Scenes.Plain" in line), result.stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:16] + bytes(16) + data[32:], "another build|stale|does not match"),
        (lambda data: data[: len(data) // 2], "truncated|cut short"),
        (lambda data: data[:8] + bytes([51]) + data[9:], "51"),
    ],
    ids=["stale", "truncated", "newer"],
)
def test_a_bad_symbol_file_is_named_and_gives_no_line(copy, damage, cause):
    symbols = copy.with_name("Scenes.exe.mdb")
    symbols.write_bytes(damage(symbols.read_bytes()))
    with DEBIAN_MONO.start(copy, "Plain") as process:
        frame, notes = plain_frame(process)
    assert ".cs" not in frame
    assert re.search(rf"{re.escape(str(symbols))}.*({cause})", notes)


def test_a_program_that_was_rebuilt_while_it_runs_gets_no_lines_from_the_new_build(copy):
    newer = DEBIAN_MONO.program("Scenes", flags=["-debug", "-optimize", "-checked"])
    with DEBIAN_MONO.start(copy, "Plain") as process:
        assert f"Scenes.cs:{source_line(SCENES, 'plain')}" in plain_frame(process)[0]
        for name in ("Scenes.exe", "Scenes.exe.mdb"):
            copy.with_name(name).unlink()
            shutil.copy(newer.with_name(name), copy.parent)
        frame, notes = plain_frame(process)
    assert ".cs" not in frame
    assert "Scenes.exe.mdb" in notes


@pytest.mark.parametrize("debug", ["portable", "embedded"])
def test_lines_come_from_a_portable_pdb(copy, debug):
    mono = Mono("6.12")
    copy.with_name("Scenes.exe.mdb").unlink()
    compiler = mono.mcs.with_name("csc.exe")
    options = ["-nologo", "-unsafe", f"-debug:{debug}", f"-out:{copy}"]
    run([mono.original, compiler, *options, *mono_sources("Scenes")])
    with DEBIAN_MONO.start(copy, "Plain") as process:
        assert f"Scenes.cs:{source_line(SCENES, 'plain')}" in plain_frame(process)[0]

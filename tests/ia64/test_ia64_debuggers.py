"""IA-64 cores in the real GDB and LLDB."""

import hashlib
import json
import os
import random
import re
from pathlib import Path

import pytest

from harness import (
    GDB,
    LLDBS,
    MULTIARCH_DEBUGGERS,
    MULTIARCH_GDB,
    ROOT,
    SCALE,
    compile_c,
    parse_backtrace,
    parse_threads,
    run,
    wait_until,
)
from ia64_cores import Core, Machine, link
from ia64_recorded import PROGRAMS, core_path, program_path, records, registers
from ia64_scenes import Scene, call_from, through_library

FRAMES_SCRIPT = Path(__file__).parent / "gdb_frames.py"

each_debugger = pytest.mark.parametrize("debugger", MULTIARCH_DEBUGGERS, ids=str)
each_lldb = pytest.mark.parametrize("lldb", LLDBS, ids=str)


def is_rotated(frame):
    return int(frame["cfm"], 16) >> 18 & 0x7F


def sample(name):
    """A few cores of a program, with those of the kinds that are hardest for a debugger."""
    chance, cores = random.Random(name), records(name)
    tests = [
        lambda core, frames: True,
        lambda core, frames: is_rotated(frames[0]),
        lambda core, frames: frames[0]["function"] == "bare_alloc" and int(frames[0]["ip"], 16) & 0x10,
        lambda core, frames: core["tag"] == "signal-altstack-nested",
        lambda core, frames: any(
            each["kind"] == "interrupted" and "leaf" in each["function"] for each in frames
        ),
    ]
    chosen = {}
    for test in tests:
        fitting = [core for core in cores if test(core, core["threads"][0]["frames"])]
        chosen.update((core["core"], core) for core in chance.sample(fitting, min(SCALE, len(fitting))))
    return list(chosen.values())


def run_on(debugger, record, *commands):
    return debugger.run(*commands, core=core_path(record), exe=program_path(record["program"]))


def check_backtraces(debugger, text, record):
    threads = parse_threads(text)[:: debugger.pick(-1, 1)]
    assert len(threads) == len(record["threads"]), text
    assert "Backtrace stopped" not in text
    for frames, thread in zip(threads, record["threads"]):
        true = thread["frames"]
        assert [(each.function, each.line) for each in frames] == [
            (each["function"], each["line"]) for each in true
        ]
        # GDB leaves out an address that starts a line.
        assert [hex(each.pc) if each.pc else wanted["ip"] for each, wanted in zip(frames, true)] == [
            each["ip"] for each in true
        ], record["core"]


def check_gdb_frame(shown, level, true):
    found = shown["registers"]
    wanted = {**registers(true), "r12": true["sp"], "bof": true["bsp"], "ip": true["ip"][:-1] + "0"}
    found["pr"] = hex(int(found["pr"], 16) & ~0xFFC0)
    for name, value in wanted.items():
        if value is not None and name != "bsp" and (name in found or name[0] != "f"):
            assert found[name] == value, name
        # In frame 0 GDB works out NaT bits itself, and wrongly.
        if level and re.fullmatch(r"r([4-7]|[3-9]\d|\d{3})", name):
            assert found[f"nat{name[1:]}"] == hex(value is None), name
    assert f"Stack level {level}," in shown["info"]
    assert f" in {true['function']}" in shown["info"] or true["function"] == "bare_alloc"


@pytest.mark.parametrize("name", PROGRAMS)
def test_gdb_shows_the_recorded_frames(name):
    stride = 97 if name.startswith("deep") else 1
    for record in sample(name):
        script = [f"source {FRAMES_SCRIPT}", f"python print_frames({stride})"]
        out = run_on(MULTIARCH_GDB, record, "thread apply all bt", "info threads", *script)
        check_backtraces(MULTIARCH_GDB, out[0], record)
        for thread, shown in zip(record["threads"], json.loads(out[3].splitlines()[0])):
            frames = thread["frames"]
            assert re.search(rf"Thread {thread['tid']} .*:{frames[0]['line']}$", out[1], re.MULTILINE)
            assert list(map(int, shown)) == list(range(0, len(frames), stride))
            for level in map(int, shown):
                check_gdb_frame(shown[str(level)], level, frames[level])
                if level + 1 < len(frames):
                    assert f"frame at {frames[level + 1]['sp']}:" in shown[str(level)]["info"]


@each_lldb
@pytest.mark.parametrize("name", PROGRAMS)
def test_lldb_shows_the_recorded_frames(lldb, name):
    for record in sample(name):
        frames = record["threads"][0]["frames"]
        level = len(frames) // 2
        true = {name: value for name, value in registers(frames[level]).items() if value and name[0] != "f"}
        del true["pr"]
        out = run_on(lldb, record, "bt all", f"frame select {level}", f"register read {' '.join(true)}")
        check_backtraces(lldb, out[0], record)
        assert {name: hex(int(value, 16)) for name, value in re.findall(r"(\w+) = (0x\w+)", out[2])} == true


@each_debugger
def test_commands_follow_the_selected_thread_and_frame(debugger):
    (record,) = records("threads109")
    commands = ["jitscope registers --json", "jitscope unwindinfo", "jitscope stack"]
    out = run_on(debugger, record, debugger.select_thread(3), "up 2", *commands)
    true = record["threads"][2]["frames"][2]
    shown = json.loads(re.search("^{.*", out[2], re.MULTILINE)[0])["registers"]
    assert {name: shown[name]["value"] for name in registers(true)} == registers(true)
    assert shown["r32"] == {"value": true["stacked"][0], "in": "backing store", "at": true["bsp"]}
    assert f"{true['function']}  0x" in out[3]
    assert out[4].count("in _start") == 8


def run_plain_gdb(*words):
    return run([MULTIARCH_GDB.path, "-nx", "-batch", *words], merge=True).stdout


def last_backtrace(text):
    return [frame.function for frame in parse_backtrace(text.rpartition("(bt)")[2])]


def functions(record):
    return [frame["function"] for frame in record["threads"][0]["frames"]]


BT = ["-ex", r"echo (bt)\n", "-ex", "bt"]


@pytest.mark.parametrize(
    "way", ["loaded first", "loaded last", "core-file", "program last", "target core", "second core"]
)
def test_plain_gdb_with_the_plugin_just_works(way):
    other, record = records("signal108")[:2]
    program, core = program_path("signal108"), core_path(record)
    words = {
        "loaded first": ["-ix", GDB.plugin, program, core],
        "loaded last": [program, core, "-x", GDB.plugin],
        "core-file": ["-ix", GDB.plugin, "-ex", f"file {program}", "-ex", f"core-file {core}"],
        "program last": ["-ix", GDB.plugin, "-c", core, "-ex", f"file {program}"],
        "target core": ["-ix", GDB.plugin, program, "-ex", f"target core {core}"],
        "second core": [
            "-ix",
            GDB.plugin,
            program,
            core_path(other),
            "-ex",
            "bt",
            "-ex",
            f"core-file {core}",
        ],
    }[way]
    text = run_plain_gdb(*words, "-ex", "show auto-load safe-path", *BT)
    assert last_backtrace(text) == functions(record)
    assert "jitscope-" not in text


def test_gdb_falls_back_when_another_reader_is_loaded():
    reader = compile_c(ROOT / "tests" / "programs" / "other_reader.c", name="other_reader.so")
    record = records("rbs107")[-1]
    words = [
        "-iex",
        f"jit-reader-load {reader}",
        "-ix",
        GDB.plugin,
        program_path("rbs107"),
        core_path(record),
    ]
    text = run_plain_gdb(*words, "-ex", "frame 2", "-ex", "info registers r33", *BT)
    assert last_backtrace(text) == functions(record)
    assert record["threads"][0]["frames"][2]["stacked"][1] in text


def names(text):
    return [frame.function for frame in parse_backtrace(text)]


def run_scene(debugger, scene, *commands, **options):
    return debugger.run(*commands, core=scene.save(), exe=scene.program.path, **options)


@each_debugger
@pytest.mark.parametrize("is_old", [False, True])
def test_libraries_and_awkward_paths(debugger, tmp_path, is_old):
    folder = tmp_path / "it's a d\N{LATIN SMALL LETTER O WITH DIAERESIS}ssier $HOME"
    folder.mkdir()
    scene, true = through_library(folder)
    if is_old:
        scene.make_old()
    frames = parse_backtrace(run_scene(debugger, scene, "bt")[0])
    assert [frame.function for frame in frames] == ["system_call", "outer", "handler", "outer", "_start"]
    assert [hex(frame.pc) for frame in frames[1:]] == [frame["pc"] for frame in true[1:]]
    assert {frame.file for frame in frames} == {"procedures.s"}


@each_debugger
def test_a_sysroot(debugger, tmp_path):
    scene, _ = through_library(tmp_path, "libdemo.so", tmp_path / "root")
    words = debugger.command(["bt"], core=scene.save(), exe=scene.program.path)
    words += debugger.pick(["-iex", f"set sysroot {tmp_path}/root"], [])
    text = run(words, env={**debugger.env, "JITSCOPE_SYSROOT": tmp_path / "root"}, merge=True).stdout
    assert names(text)[-5:] == ["system_call", "outer", "handler", "outer", "_start"]


@each_debugger
def test_a_thread_that_does_not_begin_at_the_entry_point(debugger, tmp_path):
    scene = Scene(tmp_path, bottom="thread_start")
    scene.stop_in_leaf()
    text = run_scene(debugger, scene, "bt")[0]
    assert names(text) == ["system_call", "outer", "thread_start"]
    assert "stopped" not in text


@each_debugger
def test_a_null_call_handled_on_a_higher_stack(debugger, tmp_path):
    scene = Scene(tmp_path)
    scene.handle_signal(0, stack=0x6000100000010000, new_store=0x6000100000001000)
    scene.stop_in_leaf()
    wanted = ["system_call", "handler", "__kernel_sigtramp", None, "outer", "_start"]
    assert names(run_scene(debugger, scene, "bt")[0]) == wanted


@each_debugger
def test_a_walk_that_fails_says_why_and_invents_nothing(debugger, tmp_path):
    scene = Scene(tmp_path)
    scene.describe_custom("4620 00 22")
    call_from(scene.machine, scene.program["custom_return"])
    scene.stop_in_leaf()
    out = run_scene(debugger, scene, "bt")
    assert names(out[0]) == ["system_call", "custom"]
    assert "the regions are too short" in out.text


@each_debugger
def test_a_huge_core_is_neither_copied_nor_changed(debugger, tmp_path):
    scene, scratch = Scene(tmp_path), tmp_path / "scratch"
    scratch.mkdir()
    scene.core.holes.append((0x6000000000000000, 64 << 30))
    scene.stop_in_leaf()
    core = scene.save()

    def fingerprints():
        with open(core, "rb") as file:
            file.seek(-4096 * len(scene.core.pages), os.SEEK_END)
            return core.stat().st_mtime_ns, hashlib.sha1(
                file.read() + scene.program.path.read_bytes()
            ).digest()

    before, bsp = fingerprints(), scene.machine.frames[1]["registers"]["bsp"]
    commands = [
        "bt",
        "x/gx 0x6000000f00000000",
        debugger.shell(f"du -sk {scratch}"),
        debugger.pick(f"set *(long *){bsp} = 1", f"memory write {bsp} 1"),
    ]
    out = debugger.run(
        *commands, core=core, exe=scene.program.path, env={"TMPDIR": scratch}, status=None, timeout=60
    )
    assert names(out[0]) == ["system_call", "outer", "_start"]
    assert "0x0000000000000000" in out[1]
    assert int(out[2].split()[0]) < 1024
    assert re.search("Cannot access memory|failed", out[3])
    assert fingerprints() == before
    wait_until(lambda: not any(scratch.glob("jitscope-*")), "temporary files remain")


@each_debugger
def test_a_core_cannot_run(debugger):
    out = debugger.run(
        "continue",
        core=core_path(records("pred102")[0]),
        exe=program_path("pred102"),
        status=None,
        timeout=30,
    )
    assert "This is a core file, so it cannot run." in out[0]


@each_debugger
def test_arguments_and_inlined_calls_in_a_recursion_that_leaves_sp_alone(debugger, tmp_path):
    program, core = link(tmp_path / "recursion", Path(__file__).parent / "recursion.s"), Core()
    core.load(program, "/gone/recursion")
    machine = Machine(core)
    machine.alloc(3, 1)
    for depth in range(4):
        machine[35] = depth
        machine.call(program["recurse_return" if depth else "_start_return"])
        machine.alloc(3, 1)
        machine[33], machine[34] = machine.pfs, machine.br[0]
    machine.stop(program["recurse_return"] + 1)
    commands = ["bt", "up 4", debugger.show("depth"), "jitscope registers"]
    out = debugger.run(*commands, core=core.save(tmp_path / "core"), exe=program.path)
    assert [frame.line for frame in parse_backtrace(out[0])] == [13, 5, 12, 5, 12, 5, 12, 20]
    assert re.findall(r"depth=(?:depth@entry=)?(\d)", out[0]) == ["3", "2", "1", "0"]
    assert "= 1\n" in out[2]
    assert re.search(r"^r32 +0x1 ", out[3], re.MULTILINE)


def test_a_gdb_without_ia64_says_what_to_install():
    record = records("pred102")[0]
    assert "install gdb-multiarch" in run_on(GDB, record).text
    words = [GDB.path, "-nx", "-batch", "-ix", GDB.plugin, program_path("pred102"), core_path(record)]
    assert "install gdb-multiarch" in run(words, merge=True, status=None).stdout

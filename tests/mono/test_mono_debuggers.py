"""`bt` and `list` through Mono's frames, in the real GDB and LLDB."""

import json
import re

import pytest

from harness import DEBUGGERS, GDB, LLDB, at, parse_threads, run, stack_threads
from harness.mono import DEBIAN_MONO, MONO_RELEASES, QUIET_CRASHES, Mono
from scenes import (
    FAULT,
    INTEROP,
    SCENES,
    THROWERS,
    assert_has_possible_roots,
    assert_in_order,
    callers_of_the_crash,
    places,
)

# Each debugger meets the distribution's Mono, and each other release meets one debugger or two.
PAIRS = [
    *((DEBIAN_MONO, debugger) for debugger in DEBUGGERS),
    *zip([*MONO_RELEASES[1:], MONO_RELEASES[1]], DEBUGGERS),
    *(
        (Mono("6.8", collector, embedded=True), debugger)
        for collector, debugger in zip(["sgen", "boehm"], DEBUGGERS)
    ),
]
on_each_pair = pytest.mark.parametrize(("build", "debugger"), PAIRS, ids=str)


@on_each_pair
def test_launch(build, debugger):
    out = debugger.run(
        debugger.break_at("probe_stop"),
        debugger.start,
        "bt",
        debugger.select_frame(3),
        debugger.pick("list", "source info"),
        launch=build.command(build.program("Scenes"), "Interop"),
    )
    assert_in_order(INTEROP, places(out[2]))
    assert "probe_call" in out[2]
    assert "@called-back" in out[3]
    assert debugger.pick("static int CalledBack", f"Scenes.cs:{INTEROP[0][2]}") in out[4]


@on_each_pair
def test_attach_and_core_show_what_stack_shows(build, debugger):
    with build.start(build.program("Scenes"), "Library") as process:
        frames = stack_threads("--pid", process.pid)[process.tid]["frames"]
        expected = [(frame["function"], frame["line"]) for frame in frames if frame["kind"] != "native"]
        attached = debugger.run("bt", pid=process.pid)
        dumped = debugger.run("bt", core=process.core("kernel"), exe=build.executable)
    assert "System.Array.Sort<T>" in dict(expected)
    for out in (attached, dumped):
        assert_in_order(expected, [(function, line) for function, _, line in places(out[0])])
        assert "mono_jit_exec" in out[0]


@pytest.mark.parametrize("build", [*MONO_RELEASES, Mono("6.8", embedded=True)], ids=str)
def test_the_core_of_a_fault_in_c(build, tmp_path):
    core = build.crash(tmp_path)
    thread = next(iter(stack_threads("--core", core).values()))
    assert thread["end"] == "outermost"
    assert_in_order(
        [(name, line) for name, _, line in FAULT], [(f["function"], f["line"]) for f in thread["frames"]]
    )
    for debugger in DEBUGGERS:
        backtrace = debugger.run("bt", core=core, exe=build.executable)[0]
        assert_in_order(FAULT, places(backtrace))
        # The scratch registers at the fault are there too.
        assert re.search(r"fault_leaf ?\(pointer=(pointer@entry=)?0x0+\b", backtrace), debugger
    core.unlink()


def test_the_core_of_an_abort(tmp_path):
    core = DEBIAN_MONO.crash(tmp_path, "abort")
    for debugger in (GDB, LLDB):
        out = debugger.run("bt", core=core, exe=DEBIAN_MONO.executable)
        assert_in_order(callers_of_the_crash("abort"), places(out[0]))
    core.unlink()


@pytest.mark.parametrize("signal", ["SIGSEGV", "SIGABRT"])
def test_a_fault_in_c_stops_and_is_still_shown_when_mono_aborts(debugger, signal):
    commands = [debugger.start]
    if signal == "SIGABRT":
        commands.insert(0, debugger.pick("handle SIGSEGV nostop", "process handle -s false SIGSEGV"))
    words = debugger.command(commands, launch=DEBIAN_MONO.command(DEBIAN_MONO.program("Crash")))
    # After a signal, LLDB's batch mode runs only the commands that are given for a crash.
    end = words.index(debugger.pick("--args", "--"))
    words[end:end] = debugger.pick(["-ex", "bt"], ["-k", "bt", "-k", "kill"])
    text = run(words, env={**debugger.env, **QUIET_CRASHES}, merge=True, status=None).stdout
    assert signal in text
    assert_in_order(FAULT, places(text.rpartition(signal)[2]))


@pytest.mark.parametrize(
    ("build", "debugger"),
    list(zip([*MONO_RELEASES, Mono("6.8", "boehm"), Mono("4.8")], [*DEBUGGERS, *DEBUGGERS])),
    ids=str,
)
def test_the_collectors_signals_pass_silently(build, debugger):
    launch = build.command(build.program("Scenes"), "Collections")
    # Otherwise 6.x asks a thread that runs managed code to stop, and sends no signal.
    env = {"MONO_THREADS_SUSPEND": "preemptive"}
    out = debugger.run(debugger.break_at("probe_stop"), debugger.start, "bt", launch=launch, env=env)
    assert not re.search("signal|SIG", out[1])
    assert "Shop.Scenes.Collections" in out[2]


@pytest.mark.parametrize(
    ("debugger", "scene"), list(zip(DEBUGGERS * 2, ["Filter", "Null", "Index"] * 2)), ids=str
)
def test_a_filter(debugger, scene):
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), scene) as process:
        found = places(debugger.run("bt", pid=process.pid)[0])
    handler, main = at("Shop.Scenes.Filter", SCENES, "filter"), at("Shop.Scenes.Main", SCENES, "main")
    below = [THROWERS[scene], at("Shop.Scenes.Filter", SCENES, "fail")]
    # LLDB goes from the filter to its method's caller, as Mono's own traces do.
    assert_in_order([handler, *debugger.pick(below, []), main], found)


def test_every_thread_of_the_wide_program(debugger):
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Wide")) as process:
        threads = parse_threads(debugger.run(debugger.backtrace_all, pid=process.pid)[0])
    depths = [
        sum(frame.function == "Wide.Descend" and bool(frame.line) for frame in frames) for frames in threads
    ]
    assert [depth for depth in depths if depth] == [100] * 64


def test_the_interpreter_is_reported(debugger):
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), "Plain", options=["--interpreter"]) as process:
        out = debugger.run("bt", pid=process.pid)
    assert "managed frames are not shown" in out.text


def test_monos_own_gdb_script_does_not_slow_the_program(tmp_path):
    """Debian's mono-dbg installs it, and it sets MONO_XDEBUG, under which Mono writes xdb.il."""
    launch = DEBIAN_MONO.command(DEBIAN_MONO.program("Scenes"), "Plain")
    GDB.run("run", launch=launch, cwd=tmp_path)
    assert not (tmp_path / "xdb.il").exists()
    GDB.run("run", launch=launch, cwd=tmp_path, plugin=False)
    assert (tmp_path / "xdb.il").exists()


def test_gcinfo_lists_possible_roots(debugger):
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Roots")) as process:
        out = debugger.run("gcinfo --all", "gcinfo --all --json", "gcinfo Roots.Hold", pid=process.pid)
    assert_has_possible_roots(out[0])
    roots = [root for frame in json.loads(out[1])["threads"][0]["frames"] for root in frame["roots"]]
    assert {(root["object"]["type"], root["object"]["length"], root["interior"]) for root in roots} >= {
        ("string", 5, False),
        ("byte[]", 50_000, False),
        ("long[]", 100_000, True),
        ("Roots.Node", None, True),
    }
    assert "x" * 79 in [root["object"]["text"] for root in roots]
    assert "no stack maps" in out[2]

"""Running NativeAOT programs and their cores, against their own stack traces and roots that are known."""

import re

import pytest

from aot_programs import SOURCE, Compiler
from harness import (
    SCALE,
    Process,
    assert_all_complete,
    jitscope,
    jitscope_json,
    parse_backtrace,
    source_line,
    stack_threads,
    without_type_arguments,
)
from harness.shadow import check_each_step

both_forms = pytest.mark.parametrize("form", ["build", "bare"])


def plain(name):
    """Without generic arguments, which a stack trace spells in its own way."""
    return re.sub(r"`\d+|\[\w+\]$", "", without_type_arguments(name))


def managed(thread):
    return [frame for frame in thread["frames"] if frame["kind"] == "managed"]


def own_names(thread):
    return [plain(frame["function"]) for frame in managed(thread) if frame["function"].startswith("Shop.")]


# Inside a handler, the runtime's own trace leaves out the frames that threw.
THROWERS = {
    "finally": ["Throw", "Handlers"],
    "catch": ["Throw", "Handlers"],
    "fault": ["Length", "Handlers"],
    "barrier": ["Assign", "Handlers"],
}


@both_forms
def test_stacks_are_the_programs_own(compiler, form):
    with Process([getattr(compiler, form)(), "Stops"]) as process:
        for scene in ["calls", "filter", "finally", "catch", "fault", "barrier"]:
            assert process.lines[0] == f"scene {scene}"
            traced = [plain(name) for name in re.findall(r"at (Shop\.[^(]*)", "\n".join(process.lines))]
            traced[2:2] = [f"Shop.Store.{name}" for name in THROWERS.get(scene, [])]
            threads = stack_threads("--pid", process.pid)
            assert_all_complete(threads)
            assert own_names(threads[process.pid]) == traced
            # .NET 11 can keep lines in the program itself.
            if form == "build" or compiler.major >= 11:
                mark = {"calls": "page", "fault": "fault", "barrier": "barrier"}.get(scene, "throw")
                places = {(frame["file"], frame["line"]) for frame in managed(threads[process.pid])}
                assert (str(SOURCE), source_line(SOURCE, mark)) in places
            assert "BAD ROOT" not in jitscope("gcinfo", "--pid", process.pid).stdout
            process.resume(wait=scene != "barrier")
        assert process.finish() == 0


def test_hijacked_return(compiler):
    with Process([compiler.bare(), "Hijack"]) as process:
        threads = stack_threads("--core", process.core("kernel"))
    assert_all_complete(threads)
    assert own_names(threads[process.pid])[:2] == ["Shop.Store.Victim", "Shop.Store.Loop"]


def test_crash(compiler):
    with Process([compiler.build(), "Crash"]) as process:
        threads = stack_threads("--core", process.crash_core())
    assert_all_complete(threads)
    places = [(frame["function"], frame["line"]) for frame in managed(threads[process.pid])]
    assert ("Shop.Store.Length", source_line(SOURCE, "fault")) in places
    assert own_names(threads[process.pid]) == ["Shop.Store.Length", "Shop.Store.Main"]


def test_random_stops(compiler):
    """Workers allocate, throw and fault while another thread keeps collecting."""
    with Process([compiler.bare(), "Busy"]) as process:
        for _ in range(20 * SCALE):
            threads = stack_threads("--pid", process.pid)
            assert_all_complete(threads)
            for thread in threads.values():
                names = [name.removeprefix("Shop.Store.") for name in own_names(thread)]
                if "Link3" in names:
                    assert names[names.index("Link3") :] == ["Link3", "Link2", "Link1"]
                elif names and thread["tid"] != process.pid:
                    assert names[-1] in ("Link1", "Collect")
            assert "BAD ROOT" not in jitscope("gcinfo", "--pid", process.pid).stdout


def test_callers_are_right_at_every_instruction():
    """Managed code, a throw, and the runtime's C++, which has no unwind tables once it is stripped."""
    report = check_each_step(["--native-visits", 1, Compiler(10).bare(), "Steps"])
    assert min(report["steps"]["managed"], report["steps"]["native"]) > 1000


def described(frame):
    return {
        (root["object"]["type"], root["object"]["length"], root["object"]["text"])
        for root in frame["roots"]
        if root["object"]
    }


@pytest.mark.parametrize(("form", "core"), [("build", None), ("bare", "kernel")])
def test_roots(compiler, form, core):
    with Process([getattr(compiler, form)(), "Objects"]) as process:
        target = ["--core", process.core(core)] if core else ["--pid", process.pid]
        (thread,) = jitscope_json("gcinfo", *target, "--thread", process.pid)["threads"]
    frames = {frame["function"]: frame for frame in thread["frames"]}
    post, objects = frames["Shop.Store.Post"], frames["Shop.Store.Objects"]
    assert described(post) == {
        ("Shop.Ledger<int>", None, None),
        ("int[]", 3, None),
        ("string", 9, "Invoice 7"),
    }
    assert described(objects) >= {
        ("string", 6, "frozen"),
        ("System.Collections.Generic.Dictionary<string, Shop.Apple[]>", None, None),
        ("double[,]", 6, None),
        ("int", None, None),
    }
    assert [root["value"] for frame in thread["frames"] for root in frame["roots"] if root["bad"]] == [
        "0x1234"
    ]
    if form == "build":
        assert {root["variable"] for root in post["roots"]} == {"title", "amounts", "total"}


def test_a_handler_reports_its_parents_slots(compiler):
    with Process([compiler.bare(), "Stops"]) as process:
        while process.lines[0] != "scene catch":
            process.resume()
        (thread,) = jitscope_json("gcinfo", "--pid", process.pid, "--thread", process.pid)["threads"]
    handler, thrower, parent = (
        frame for frame in thread["frames"] if frame["function"].endswith(("Handlers", ".Throw"))
    )
    assert described(handler) == {("System.InvalidOperationException", None, None), ("string", 7, "order 9")}
    assert thrower["dead"]
    assert parent["dead"]
    assert [frame for frame in thread["frames"] if frame["dead"]] == [thrower, parent]


def test_snapshots_match_the_file(tmp_path):
    program = Compiler(10).build()
    ended, stopped = tmp_path / "ended.snap", tmp_path / "stopped.snap"
    jitscope("snapshot", "-o", ended, "--", program, "Stops")
    with Process([program, "Objects"]) as process:
        jitscope("snapshot", "-o", stopped, "--core", process.core("kernel"))
    for snapshot in (ended, stopped):
        methods = jitscope_json("asmdiff", snapshot, program)["methods"]
        assert {method["verdict"] for method in methods} == {"same"}
        assert len(methods) > 2000


def test_debuggers_name_a_stripped_program(debugger):
    program = Compiler(10).bare()
    with Process([program, "Stops"]) as process:
        while process.lines[0] != "scene fault":
            process.resume()
        said = debugger.run("bt", pid=process.pid)
    names = [frame.function for frame in parse_backtrace(said[0])]
    expected = ["Stop", "Handlers", "Length", "Handlers", "Main"]
    assert [name for name in names if name and "Shop" in name] == [f"Shop.Store.{name}" for name in expected]


def test_debuggers_at_a_breakpoint(debugger):
    """With the .dbg file a debugger keeps its own view, and so its variables."""
    compiler = Compiler(10)
    line = source_line(SOURCE, "post")
    said = debugger.run(
        debugger.pick(f"break Store.cs:{line + 1}", f"breakpoint set -f Store.cs -l {line + 1}"),
        debugger.pick("run Objects </dev/null", debugger.start),
        "gcinfo",
        "jitscope disasm --gc",
        debugger.pick("info args", "frame variable"),
        f"asmdiff {compiler.build(changed=True)} Store.Tax",
        launch=[compiler.build(), "Objects"],
        status=None,
    )
    assert 'title = string "Invoice 7"' in said[2]
    assert re.search(r"=> .*\n(.*\n)*.*call +Shop.Store.Use\(object, object\)", said[3])
    assert "amounts" in said[4]
    assert re.search(r"0\.21(.*\n)*.*0\.19", said[5])


def test_debuggers_on_a_core_with_a_hijacked_return(debugger):
    program = Compiler(9).bare()
    with Process([program, "Hijack"]) as process:
        commands = debugger.backtrace_all, f"gcinfo --thread {process.pid}"
        said = debugger.run(*commands, core=process.core("kernel"), exe=program)
    names = [frame.function for frame in parse_backtrace(said[0])]
    assert names[names.index("Shop.Store.Victim") + 1] == "Shop.Store.Loop"
    assert "Shop.Store.Main" in names
    assert "Shop.Store.Loop" in said[1]

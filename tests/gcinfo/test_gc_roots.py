"""The roots of frames whose contents are known, from a shell and in the debuggers."""

import json
import re
import signal

import pytest

from harness import CORE_KINDS, NEWEST, jitscope, jitscope_json, parse_backtrace, run
from known_roots import check_objects, frames_in, named, roots_program, summary

COLLECTORS = {
    "workstation": {},
    "server": {"DOTNET_gcServer": 1},
    "segments": {"DOTNET_GCName": "libclrgc.so"},
}


@pytest.fixture(scope="module")
def program():
    return roots_program()


@pytest.mark.parametrize("collector", COLLECTORS)
def test_roots_show_their_objects(runtime, program, collector):
    with runtime.start(program, "Objects", env=COLLECTORS[collector]) as process:
        check_objects(jitscope_json("gcinfo", "--pid", process.pid))


@pytest.mark.parametrize("kind", CORE_KINDS)
def test_roots_in_a_core(program, kind):
    with NEWEST.start(program, "Objects") as process:
        check_objects(jitscope_json("gcinfo", "--core", process.core(kind), "--thread", process.tid))


def test_a_core_without_the_heap_raises_no_alarm(program):
    with NEWEST.start(program, "Objects") as process:
        core = process.folder / "small.core"
        run([NEWEST.framework / "createdump", "--normal", "--name", core, process.pid])
        report = jitscope_json("gcinfo", "--core", core)
    (post,) = frames_in(report, "Shop.Roots.Post")
    assert [root["points_to"] for root in post["roots"]] == ["unknown"] * 3
    assert report["bad_roots"] == 0


def test_an_overwritten_object_is_flagged_and_its_neighbours_are_not(program):
    with NEWEST.start(program, "Objects") as process:
        (post,) = frames_in(jitscope_json("gcinfo", "--pid", process.pid), "Shop.Roots.Post")
        with open(f"/proc/{process.pid}/mem", "r+b", buffering=0) as memory:
            memory.seek(int(named(post["roots"])["title"]["value"], 16))
            memory.write(b"AAAAAAAA")
        (post,) = frames_in(jitscope_json("gcinfo", "--pid", process.pid), "Shop.Roots.Post")
    reasons = {root["variable"]: root["reason"] for root in post["roots"] if root["bad"]}
    assert reasons == {"title": "its first word is no MethodTable"}
    assert summary(named(post["roots"])["amounts"]) == ("int[]", 3, None)


def test_text_from_the_heap_cannot_act_on_the_terminal(program):
    with NEWEST.start(program, "Objects") as process:
        text = jitscope("gcinfo", "--pid", process.pid).stdout
    assert r'escapes = string "café \x1b[31m\x0a"' in text


@pytest.mark.parametrize("collector", COLLECTORS)
def test_gc_holes_are_flagged(runtime, program, collector):
    with runtime.start(program, "Holes", env=COLLECTORS[collector]) as process:
        (frame,) = frames_in(jitscope_json("gcinfo", "--pid", process.pid), "Shop.Roots.Holes")
        text = jitscope("gcinfo", "--pid", process.pid).stdout
    bad = [root for root in frame["roots"] if root["bad"]]
    assert {root["variable"] for root in bad if root["points_to"] == "invalid"} == {"stale", "forged"}
    assert [root["value"] for root in bad if root["points_to"] == "outside"] == ["0x1234"]
    assert "forged = BAD ROOT: it is in the middle of an object" in text
    assert "3 bad roots" in text


def test_the_root_that_caused_a_crash_is_flagged_in_its_dump(runtime, program, tmp_path):
    core = tmp_path / "crash.core"
    env = {"DOTNET_DbgEnableMiniDump": 1, "DOTNET_DbgMiniDumpName": core, "TMPDIR": tmp_path}
    run(["prlimit", "--core=0", *runtime.command(program, "Crash")], env=env, status=-signal.SIGABRT)
    (frame,) = frames_in(jitscope_json("gcinfo", "--core", core), "Shop.Roots.Crash")
    core.unlink()
    assert {root["value"] for root in frame["roots"] if root["bad"]} == {"0x100000"}


def test_frames_under_a_handler_are_dead(runtime, program):
    with runtime.start(program, "Catch") as process:
        report = jitscope_json("gcinfo", "--pid", process.pid)
    handler, parent = frames_in(report, "Shop.Roots.Catch")
    (thrower,) = frames_in(report, "Shop.Roots.Throw")
    assert summary(named(handler["roots"])["order"]) == ("string", 7, "order 9")
    assert "handler" in parent["dead"]
    assert "unwound" in thrower["dead"]
    assert parent["roots"] == thrower["roots"] == []
    assert [frame for frame in report["threads"][0]["frames"] if frame["dead"]] == [thrower, parent]


def test_a_methods_table_and_chart(runtime, program):
    with runtime.start(program, "Objects") as process:
        (post,) = frames_in(jitscope_json("gcinfo", "--pid", process.pid), "Shop.Roots.Post")
        (table,) = jitscope_json("gcinfo", "--pid", process.pid, "Roots.Post")["methods"]
        text = jitscope("gcinfo", "--pid", process.pid, post["pc"]).stdout
        assert "Nothing" in jitscope("gcinfo", "--pid", process.pid, "Roots.Nothing", status=2).stderr
    live = dict(table["safepoints"])[post["offset"]]
    assert [table["slots"][slot]["reg"] for slot in live] == [root["location"] for root in post["roots"]]
    column = re.search(r"^    code .*", text, re.MULTILINE)[0].index("|")
    for root in post["roots"]:
        row = re.search(rf"^    {root['location']} .*", text, re.MULTILINE)[0]
        assert row[column] == "#"
        assert root["variable"] in row


def test_the_selected_frame(debugger, program):
    select = debugger.select_frame(2)
    commands = ["gcinfo", select, "gcinfo --json", "jitscope gcinfo --all --json", "gcinfo Roots.Post"]
    output = debugger.run(
        debugger.break_at("probe_stop"), debugger.start, *commands, launch=NEWEST.command(program, "Objects")
    )
    assert re.search(r"not managed code.*\n#1 +Shop.Roots.Stop", output[2])
    (selected,) = json.loads(output[4])["threads"][0]["frames"]
    everything = json.loads(output[5])
    assert [selected] == frames_in(everything, "Shop.Roots.Post")
    check_objects(everything)
    assert "Lifetimes" in output[6]


def test_every_instruction_of_a_method(debugger, program):
    steps = [command for _ in range(24) for command in ("gcinfo --json", "stepi")]
    output = debugger.run(
        debugger.break_at("probe_stop"),
        debugger.start,
        debugger.pick("delete", "breakpoint delete 1"),
        debugger.pick(
            "break *'Shop.Roots.Short'", "breakpoint set -n Shop.Roots.Short --skip-prologue false"
        ),
        "continue",
        "gcinfo",
        *steps,
        "gcinfo Roots.Short --json",
        launch=NEWEST.command(program, "Steps"),
        env={"DOTNET_EnableWriteXorExecute": 0},
    )
    assert "In the prolog: liveness is undefined" in output[5]
    assert re.search(r'rdi +0x\w+ +title = string "Again"', output[5])
    reports = [json.loads(text) for text in output.outputs[6:-1:2]]
    frames = [
        frame for report in reports for frame in frames_in(report, "Shop.Roots.Short") if frame["number"] == 0
    ]
    positions = " ".join(frame["position"] for frame in frames)
    assert re.fullmatch(r"(prolog )+(between |safepoint )+(epilog ?)+", positions)
    safepoints = [offset for offset, _ in json.loads(output.outputs[-1])["methods"][0]["safepoints"]]
    assert [frame["offset"] for frame in frames if frame["defined"]] == safepoints
    for frame in (frame for frame in frames if not frame["defined"]):
        assert frame["next_safepoint"] == min((at for at in safepoints if at > frame["offset"]), default=None)
        assert frame["previous_safepoint"] == max(
            (at for at in safepoints if at < frame["offset"]), default=None
        )
    assert positions.count("epilog") > 1
    assert not any(report["bad_roots"] for report in reports)


def test_every_native_frame_above_managed_code(debugger, program):
    """With the C library's debug info, some of them are inlined."""
    with NEWEST.start(program, "Objects") as process:
        frames = parse_backtrace(debugger.run("bt", pid=process.pid)[0])
        count = [frame.function for frame in frames].index("probe_stop") + 1
        commands = [each for level in range(count) for each in (debugger.select_frame(level), "gcinfo")]
        said = debugger.run(*commands, pid=process.pid)
    assert all("Shop.Roots.Stop" in text for text in said.outputs[1::2]), said.text

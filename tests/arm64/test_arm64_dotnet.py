"""arm64 .NET under qemu-user: live through its stub, and from its cores."""

import json
import re

import pytest

from emulated import usually_on
from harness import (
    OPTIMIZED,
    PROGRAMS,
    assert_all_complete,
    at,
    frames_of,
    jitscope,
    jitscope_json,
    parse_backtrace,
    program,
    source_line,
    stack_threads,
)
from harness.arm64 import NEW_QEMU, QEMU
from harness.expectations import DEMO, HIJACKED, assert_stack
from listings import EXPECTED, flaws, methods, named_program, referents, whole_listing
from oracles import HANDLERS, assert_agrees_with_stack_trace

PASS_FAULTS = "handle SIGSEGV nostop noprint pass"
CAUGHT_NULL = [("NullReference", "caught-null"), ("ValueOf", "fault"), ("NullReference", "null")]


def own_places(frames):
    return [frame.place for frame in frames if frame.file == "Frames.cs"][:-1]


def test_commands_through_the_stub(runtime, tmp_path):
    qemu = NEW_QEMU if runtime.major % 2 else QEMU
    commands = ["bt", "jitscope stack --json", "frame 1", "gcinfo", "jitscope disasm", "print amount"]
    with runtime.start(program("Demo"), debugged=True, qemu=qemu) as process:
        said = process.debug(
            "break probe_stop", "continue", *commands, f"jitscope snapshot -o {tmp_path}/saved"
        )
    backtrace, stack, _, roots, listing, value, _ = said.outputs[2:]
    assert_stack(parse_backtrace(backtrace), DEMO)
    threads = json.loads(stack)["threads"]
    assert {thread["end"] for thread in threads} == {"outermost"}
    assert_stack(frames_of(threads[0]), DEMO)
    assert "this = Shop.Ledger<int>" in roots
    assert re.search(r"=>.*\n(.*\n)*.* ret\n", listing)
    assert value.strip().endswith("= 42")
    assert methods(tmp_path / "saved", "Program.Checkout")[0]["instructions"][0]["text"].startswith("stp")


@usually_on(10)
def test_every_kind_of_frame_against_the_stack_trace(runtime):
    count = 21
    with runtime.start(program("Frames"), debugged=True, qemu=NEW_QEMU) as process:
        said = process.debug(
            PASS_FAULTS, "break probe_stop", *["continue", "jitscope stack --json", "bt"] * count
        )
        told = re.findall(r"scene (\w+)\n((?:frame.*\n)*)", process.child.stdout.read().decode())
    assert len(told) == count
    for (scene, lines), stack, backtrace in zip(told, said.outputs[3::3], said.outputs[4::3]):
        threads = json.loads(stack)["threads"]
        (thread,) = (each for each in threads if each["frames"][0]["function"] == "probe_stop")
        assert thread["end"] == "outermost", scene
        callers = [frame.pc for frame in frames_of(thread)[1:]]
        assert [frame.pc for frame in parse_backtrace(backtrace) if frame.pc] == callers, scene
        if scene not in HANDLERS:
            assert_agrees_with_stack_trace(lines.splitlines(), thread, scene)


@pytest.fixture(scope="module", params=["fault", "hijack"])
def lying_stack(request, runtime):
    """The program, its core, and a check of the stack of its first thread."""
    places = [at(f"Frames.Scenes.{method}", "Frames.cs", mark) for method, mark in CAUGHT_NULL]

    def check(frames):
        if request.param == "fault":
            assert own_places(frames) == places
        else:
            assert_stack(frames, HIJACKED)

    arguments = [program("Frames"), "NullReference"] if request.param == "fault" else [program("Hijacked")]
    # The collector keeps signalling a hijacked thread, and in qemu's cores no debugger gets out of a handler.
    for _ in range(20):
        with runtime.start(*arguments) as process:
            core = process.core()
            frames = stack_threads(*process.target(core))[process.pid]["frames"]
            if not any(frame["kind"] == "signal" for frame in frames[:5]):
                yield process, core, check
                return
    pytest.fail("the thread was in the signal's handler every time")


def test_fault_and_hijack(lying_stack):
    process, core, check = lying_stack
    threads = stack_threads(*process.target(core))
    assert_all_complete(threads)
    check(frames_of(threads[process.pid]))


@usually_on(10)
def test_fault_and_hijack_in_a_debugger(lying_stack, debugger):
    process, core, check = lying_stack
    number = list(stack_threads(*process.target(core))).index(process.pid) + 1
    said = process.examine(debugger, core, debugger.select_thread(number), "bt")
    check(parse_backtrace(said[1]))


@usually_on(8, 9)
def test_everything_is_named_and_two_runs_compare_equal(runtime, tmp_path):
    # arm64 code reaches one static from another, and keeps whole vectors and pairs of pointers as constants.
    other_shapes = {"Uses.Statics", "Uses.Vectors", "Uses.Delegates", "Uses.Threads"}
    for run in "ab":
        with runtime.start(named_program(), env=OPTIMIZED, qemu=NEW_QEMU if run == "a" else QEMU) as process:
            target = process.target(process.core())
            jitscope("snapshot", "-o", tmp_path / run, *target)
            found = {listing["name"]: referents(listing) for listing in methods(*target, "Uses.*")}
            assert flaws(whole_listing(*target)) == []
    assert {name for name, wanted in EXPECTED.items() if wanted - found[name]} <= other_shapes
    verdicts = jitscope_json("asmdiff", tmp_path / "a", tmp_path / "b", "Uses.*", status=None)["methods"]
    assert len(verdicts) > len(EXPECTED)
    assert {each["name"] for each in verdicts if each["verdict"] != "same"} <= {"Uses.Delegates"}


@usually_on(8)
def test_breakpoint_and_steps_in_compiled_code(runtime):
    line = source_line(PROGRAMS / "Demo.cs", "post") + 1
    with runtime.start(program("Demo"), debugged=True) as process:
        said = process.debug(
            "break probe_stop", "continue", f"break Demo.cs:{line}", "continue", "bt", "next", "finish"
        )
    assert parse_backtrace(said[4])[0].place == ("Shop.Ledger<int>.Post", "Demo.cs", line)
    assert "Shop.Program.OnOrder" in said[5]
    assert "Value returned is $1 = 42" in said[6]

"""Debian's arm64 Mono, against its own StackTrace: live through qemu's stub, and from cores."""

import json
import re
import shutil

import pytest

from harness import (
    MULTIARCH_DEBUGGERS,
    ROOT,
    SCALE,
    assert_all_complete,
    at,
    frames_of,
    jitscope,
    jitscope_json,
    run,
    stack_threads,
)
from harness.machine import Machine
from harness.mono import ARM64_MONO, DEBIAN_MONO, Arm64Mono
from harness.shadow import check_each_step
from scenes import (
    FAULT,
    INTEROP,
    SCENES,
    THROWERS,
    assert_agrees,
    assert_has_possible_roots,
    assert_in_order,
    managed_places,
    own_traces,
    places,
)

# In these Mono stops other threads, and the program hangs under qemu's stub.
THREADED = ["Domain", "Collections"]


def stopped_thread(threads):
    return next(each for each in threads if "probe_stop" in [frame["function"] for frame in each["frames"]])


def assert_shows(backtrace, thread):
    """A debugger has the frames that `stack` has, as far as Mono's code goes."""
    expected = [(f["function"], f["line"]) for f in thread["frames"] if f["kind"] in ("managed", "stub")]
    assert_in_order(expected, [(function, line) for function, _, line in places(backtrace)])
    assert "mono_jit_exec" in backtrace or "mono_jit_exec" not in str(thread)


def check_scenes(build, assembly, scenes):
    """Gives each scene's thread."""
    expected = own_traces(ARM64_MONO)
    at_each_stop = ["continue", "jitscope stack --json", "bt"]
    with build.start(assembly, *scenes, debugged=True) as process:
        said = process.debug("break probe_stop", *at_each_stop * len(scenes), timeout=600)
    threads = {}
    for scene, listing, backtrace in zip(scenes, said.outputs[2::3], said.outputs[3::3]):
        thread = threads[scene] = stopped_thread(json.loads(listing)["threads"])
        assert_agrees(scene, thread, expected[scene])
        assert_shows(backtrace, thread)
        assert scene not in THROWERS or THROWERS[scene] in managed_places(thread)
    return threads


def tiers_of(thread, function):
    return [frame["tier"] for frame in thread["frames"] if frame["function"] == function]


def test_every_scene_through_the_stub():
    scenes = [scene for scene in own_traces(ARM64_MONO) if scene not in THREADED]
    threads = check_scenes(ARM64_MONO, ARM64_MONO.program("Scenes"), scenes)
    assert len(threads) >= 18
    assert tiers_of(threads["Library"], "System.Array.Sort<T>") == ["AOT"]


@pytest.mark.parametrize("scene", THREADED)
def test_the_other_scenes_from_qemus_core(scene):
    with ARM64_MONO.start(ARM64_MONO.program("Scenes"), scene) as process:
        thread = stack_threads(*process.target(process.core()))[process.tid]
    assert_agrees(scene, thread, own_traces(ARM64_MONO)[scene])


@pytest.mark.parametrize("build", [DEBIAN_MONO, ARM64_MONO], ids=["x64", "arm64"])
def test_the_calls_that_throw_for_failed_checks_have_no_line(build):
    with build.start(build.program("Scenes"), "Index") as process:
        target = process.target(process.core()) if build is ARM64_MONO else ["--pid", process.pid]
        (method,) = jitscope_json("disasm", *target, "Scenes.Sum")["methods"]
    code = method["instructions"]
    end = next(index for index, each in enumerate(code) if each["text"].startswith("ret"))
    assert code[end]["line"]
    assert any("throw_corlib_exception" in each["text"] for each in code[end:])
    assert {each["line"] for each in code[end + 1 :]} == {None}


def test_a_programs_own_aot_image_in_an_embedded_mono(tmp_path):
    folder = shutil.copytree(ARM64_MONO.program("Scenes").parent, tmp_path / "copy")
    run(ARM64_MONO.command("Scenes.exe", options=["--aot=tool-prefix=aarch64-linux-gnu-"]), cwd=folder)
    threads = check_scenes(
        Arm64Mono("6.8", embedded=True), folder / "Scenes.exe", ["Plain", "Generics", *THROWERS]
    )
    assert tiers_of(threads["Plain"], "Shop.Scenes.Main") == ["AOT"]


@pytest.fixture(scope="module")
def machine():
    with Machine(ARM64_MONO.sysroot) as booted:
        yield booted


def start_on(machine, name, *arguments):
    command = [ARM64_MONO.executable, ARM64_MONO.program(name), *arguments]
    return machine.start(command, env=ARM64_MONO.settings)


@pytest.mark.parametrize("scene", ["Library", "Null"])
def test_the_kernels_core_in_the_cli_and_the_debuggers(machine, scene):
    with start_on(machine, "Scenes", scene) as guest:
        core = guest.core("kernel")
        threads = stack_threads(*guest.target(core))
        backtraces = {each: guest.examine(each, core, each.backtrace_all)[0] for each in MULTIARCH_DEBUGGERS}
    assert_all_complete(threads)
    thread = threads[guest.tid]
    assert_agrees(scene, thread, own_traces(ARM64_MONO)[scene])
    for debugger, backtrace in backtraces.items():
        if scene not in THROWERS or debugger.kind == "gdb":
            assert_shows(backtrace, thread)
        else:  # LLDB goes from the filter to its method's caller, as Mono's own traces do
            assert_in_order([at("Shop.Scenes.Filter", SCENES, "filter"), INTEROP[-1]], places(backtrace))


def test_the_core_of_a_fault_in_c(machine):
    with start_on(machine, "Crash", "segv") as guest:
        core = guest.crash_core()
        frames = frames_of(stack_threads(*guest.target(core))[guest.tid])
        assert_in_order(FAULT, [frame.place for frame in frames])
        for debugger in MULTIARCH_DEBUGGERS:
            assert_in_order(FAULT, places(guest.examine(debugger, core, "bt")[0]))


def test_words_that_point_into_the_heap_are_possible_roots():
    with ARM64_MONO.start(ARM64_MONO.program("Roots")) as process:
        report = jitscope("gcinfo", *process.target(process.core()), "--thread", process.tid).stdout
    assert_has_possible_roots(report)


def test_two_runs_have_the_same_code_and_every_address_has_a_name(tmp_path):
    """At a larger scale the program is the C# compiler."""
    program = [ARM64_MONO.program("Scenes"), "Generics"]
    if SCALE > 1:
        options = ["-noconfig", "-r:System.Core", "-optimize+", "-out:compiled.exe"]
        source = ROOT / "tests" / "asmdiff" / "Sample.cs"
        program = [ARM64_MONO.program("Compiling"), DEBIAN_MONO.mcs, *options, source]
    for name, stack_size in (("a", "8M"), ("b", "9M")):  # which moves all that is mapped after the stack
        with ARM64_MONO.start(*program, options=["-O=-aot"], env={"QEMU_STACK_SIZE": stack_size}) as process:
            target = process.target(process.core())
            jitscope("snapshot", *target, "-o", tmp_path / name)
            main = jitscope("disasm", *target, "Main").stdout
    totals = jitscope_json("asmdiff", tmp_path / "a", tmp_path / "b", status=None)["totals"]
    assert (totals["different"], totals["unresolved"]) == (0, 0)
    assert totals["same"] > (3000 if SCALE > 1 else 400)
    assert re.search(r'movz +x\d+, "(Generics|InvokeCompiler)"', main)
    assert re.search(r"bl +System\.", main)


def is_faked_by_mono(failure):
    """Its handler rewrites a signal's context. A failed check is shown in place of the call it jumps to."""
    return failure["kind"] == "signal" or failure["place"].endswith("throw_corlib_exception []+0xb0")


@pytest.mark.parametrize(
    ("workload", "stubs"),
    [
        (["exceptions", 1], ["call_filter", "restore_context", "throw_exception"]),
        (["faults"], ["call_filter", "throw_corlib_exception"]),
        (["cold"], ["lazy_call", "thunk", "generic_trampoline_jit"]),
    ],
    ids=["exceptions", "faults", "cold"],
)
def test_the_callers_are_right_at_each_instruction(workload, stubs, tmp_path):
    command = ARM64_MONO.command(ARM64_MONO.program("Stepping"), *workload, stub="stub")
    stepper = ["--fold-local-calls", "--native-visits", SCALE, "--qemu", "stub"]
    if workload == ["cold"]:
        stepper += ["--over", ARM64_MONO.executable.name]
    report = check_each_step([*stepper, *command], is_excused=is_faked_by_mono, cwd=tmp_path)
    assert {f"[trampoline] {name} []" for name in stubs} <= report["code"].keys()

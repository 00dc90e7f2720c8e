"""The arm64 build of jitscope, under qemu-user and on a whole emulated machine. scripts/cross runs these."""

import json
import shlex

import pytest

from harness import BUILD, CACHE, NEWEST, jitscope, jitscope_json, parse_backtrace, program, require, run
from harness.arm64 import QEMU
from harness.machine import Machine
from harness.mono import ARM64_MONO, DEBIAN_MONO

SYSROOT = CACHE / "arm64" / "dev"
FOREIGN = BUILD / "arm64" / "bin" / "jitscope"


def assert_same_output(target, method, folder):
    commands = [["stack", "--registers"], ["gcinfo"], ["disasm", method], ["unwindinfo", method]]
    foreign = [require(QEMU), "-L", require(SYSROOT), require(FOREIGN, "run scripts/cross")]
    for command in commands:
        ours = jitscope(*command, *target).stdout
        assert method in ours
        assert run([*foreign, *command, *target]).stdout == ours
    jitscope("snapshot", *target, "-o", folder / "ours")
    run([*foreign, "snapshot", *target, "-o", folder / "theirs"])
    compared = ["asmdiff", folder / "ours", folder / "theirs"]
    assert run([*foreign, *compared], status=None).stdout == jitscope(*compared, status=None).stdout
    verdicts = {each["verdict"] for each in jitscope_json(*compared, status=None)["methods"]}
    assert verdicts - {"unresolved"} == {"same"}


def test_a_core_of_x64_dotnet_reads_the_same(tmp_path):
    with NEWEST.start(program("Demo")) as process:
        assert_same_output(["--core", process.core("createdump")], "Shop.Program.Main", tmp_path)


def test_a_core_of_x64_mono_reads_the_same(tmp_path):
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), "Null") as process:
        assert_same_output(["--core", process.core("kernel")], "Shop.Scenes.Filter", tmp_path)


@pytest.fixture(scope="module")
def machine():
    with Machine(require(SYSROOT)) as booted:
        yield booted


def mono_command(*scenes):
    return [ARM64_MONO.executable, ARM64_MONO.program("Scenes"), *scenes]


def test_attaching_gives_what_the_kernels_core_gives_on_x64(machine):
    with machine.start(mono_command("Null"), env=ARM64_MONO.settings) as guest:
        live = json.loads(machine.run([FOREIGN, "stack", "--json", "--pid", guest.pid]))["threads"]
        dumped = jitscope_json("stack", *guest.target(guest.core("kernel")))["threads"]
    live, dumped = (next(each for each in threads if each["tid"] == guest.tid) for threads in (live, dumped))
    assert "Shop.Scenes.Length" in [frame["function"] for frame in live["frames"]]
    assert live["end"] == "outermost"
    # In the core, the thread is about to repeat its system call.
    assert live["frames"][1:] == dumped["frames"][1:]


def test_a_launched_program_is_stopped_before_mono_frees_its_code(machine):
    saved = machine.exchange / "launched.snap"
    machine.run([FOREIGN, "snapshot", "-o", saved, "--", *mono_command("Plain")])
    assert "Shop.Scenes.Plain" in jitscope("asmdiff", saved, saved, "--json", status=None).stdout


def test_the_gdb_plugin_breaks_in_code_that_is_not_compiled_yet(machine):
    commands = ["set breakpoint pending on", "break Shop.Scenes.CalledBack", "run", "bt"]
    options = [word for command in commands for word in ("-ex", command)]
    words = [FOREIGN, "gdb", "-nx", "-batch", *options, "--args", *mono_command("Interop")]
    said = machine.shell(f"PATH=/usr/bin:$PATH SHELL=/box/sh {shlex.join(map(str, words))} 2>&1")
    functions = [frame.function for frame in parse_backtrace(said)]
    assert functions[:1] == ["Shop.Scenes.CalledBack"], said
    assert {"probe_call", "Shop.Scenes.Main", "mono_jit_exec"} <= set(functions)

"""Taking snapshots: of a command, a process and a core, and in the debuggers."""

import os
import pty
import re
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from compiler_runs import MONO, SAMPLE, mcs_command, snapshot
from harness import (
    CACHE,
    JIT_AT_ONCE,
    JITSCOPE,
    NEWEST,
    Process,
    compile_csharp,
    jitscope,
    jitscope_json,
    program,
    require,
    run,
    wait_until,
)
from harness.mono import Mono
from harness.process import only_child


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    executable = tmp_path_factory.mktemp("mono") / "Sample.exe"
    run(mcs_command(SAMPLE, executable))
    return {"dotnet": NEWEST.command(compile_csharp(SAMPLE)), "mono": [MONO, executable]}


@pytest.fixture(params=["dotnet", "mono"])
def sample(request, commands):
    return commands[request.param]


@pytest.fixture
def output(tmp_path):
    return tmp_path / "the é.snap"


def methods(path):
    return {method["name"] for method in jitscope_json("asmdiff", path, path)["methods"]}


def traced(output, *command):
    return Process([JITSCOPE, "snapshot", "-o", output, "--", *command])


def shell(*commands):
    return ["sh", "-c", "; ".join(shlex.join(map(str, command)) for command in commands)]


@pytest.mark.parametrize("ending", ["", "exit", "throw", "crash"])
def test_output_and_status_pass_through_however_the_program_ends(sample, output, ending):
    command = ["prlimit", "--core=0", *sample, ending]
    plain = run(command, status=None)
    ours = jitscope("snapshot", "-o", output, "--", *command, status=plain.returncode)
    assert ours.stdout == plain.stdout == "naïve\n"
    assert ours.stderr.startswith("to standard error\n") and "jitscope: saved" in ours.stderr
    assert {"Sample.Main", "Sample.Step", "Sample.Scale"} <= methods(output)


@pytest.mark.parametrize("release", ["6.12", "5.14", "4.8"])
def test_other_mono_releases(commands, output, release):
    mono = Mono(release).original
    assert "Sample.Step" in methods(snapshot(output, [mono, commands["mono"][1]]))


def test_a_script_and_its_input(sample, output):
    script = shell(["true"], [*sample, "wait"], ["exit", 5])
    assert (
        "read a line\n"
        in jitscope("snapshot", "-o", output, "--", *script, input="a line\n", status=5).stdout
    )
    assert "Sample.Step" in methods(output)


def test_the_last_program_counts_unless_another_is_chosen(commands, output):
    both = shell(commands["mono"], commands["dotnet"])
    for options, runtime in [([], ".NET"), (["--process", "Sample.exe"], "Mono")]:
        assert runtime in jitscope("snapshot", "-o", output, *options, "--", *both).stderr


def test_dotnet_run_gives_the_program_and_not_the_sdk(output, tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    (tmp_path / "App.csproj").write_text(
        '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>'
        "<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>"
        "<UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit></PropertyGroup></Project>"
    )
    command = [require(CACHE / "dotnet" / "sdk" / "dotnet"), "run", "--disable-build-servers", "--", "exit"]
    env = {
        "DOTNET_CLI_TELEMETRY_OPTOUT": 1,
        "DOTNET_NOLOGO": 1,
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": 1,
    }
    assert (
        "App.dll"
        in jitscope("snapshot", "-o", output, "--", *command, cwd=tmp_path, env=env, status=7).stderr
    )
    assert "Sample.Step" in methods(output)


def test_the_program_survives_jitscope(sample, output):
    with traced(output, "sh", "-c", f"{shlex.join(map(str, sample))} wait; echo status $?") as process:
        os.kill(process.pid, signal.SIGKILL)
        process.child.wait()
        process.resume(wait=False)
        assert [process.read_line(), process.read_line()] == ["read ", "status 3"]
    assert not output.exists()


def test_a_signal_to_jitscope_goes_to_the_program(sample, output):
    with Process([*sample, "wait"]) as plain, traced(output, *sample, "wait") as process:
        for each in (plain, process):
            os.kill(each.pid, signal.SIGTERM)
        assert process.child.wait(60) == plain.child.wait(60) != 0
    assert "Sample.Step" in methods(output)


def test_control_c_reaches_the_program_once(output):
    counter = "import os, signal, time\n"
    counter += "signal.signal(signal.SIGINT, lambda *_: os.write(1, b'interrupted'))\n"
    counter += "print('ready', flush=True); signal.pause(); time.sleep(0.5); exit(4)"
    pid, terminal = pty.fork()
    if not pid:
        os.execv(JITSCOPE, [JITSCOPE, "snapshot", "-o", output, "--", sys.executable, "-c", counter])
    with open(terminal, "r+b", 0) as keyboard:
        assert keyboard.readline() == b"ready\r\n"
        wait_until(lambda: "sleeping" in Path(f"/proc/{only_child(pid)}/status").read_text())
        keyboard.write(b"\x03")
        assert keyboard.readline().count(b"interrupted") == 1
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 4


def test_a_process_that_the_command_leaves_behind_runs_on(commands, output, tmp_path):
    os.mkfifo(tmp_path / "go")
    script = f"(read word <go; echo $word >done) >/dev/null 2>&1 & {shlex.join(map(str, commands['mono']))}"
    snapshot(output, ["sh", "-c", script], cwd=tmp_path)
    run(["sh", "-c", "echo on >go"], cwd=tmp_path)  # which would wait for ever for a reader that is gone
    wait_until((tmp_path / "done").exists)


def test_a_setting_that_changes_code_is_recorded_and_seen(commands, tmp_path):
    mono, executable = commands["mono"]
    usual = snapshot(tmp_path / "usual", [mono, executable, "--debug"])
    plain = snapshot(tmp_path / "plain", [mono, "-O=-all", executable])
    report = jitscope_json("asmdiff", usual, plain, "Sample.Main", status=1)
    assert set(report["a"]["settings"]) ^ set(report["b"]["settings"]) == {"-O=-all"}


def test_a_stopped_program_stays_stopped_until_it_is_continued(commands, output):
    with traced(output, *commands["mono"], "wait") as process:
        child = only_child(process.pid)
        os.kill(child, signal.SIGSTOP)
        wait_until(lambda: "tracing stop" in Path(f"/proc/{child}/status").read_text())
        process.resume(wait=False)
        time.sleep(0.3)
        assert process.child.poll() is None
        os.kill(child, signal.SIGCONT)
        assert process.finish() == 3


def test_failures_are_explained_and_keep_the_old_file(output, tmp_path):
    output.write_text("old")
    for arguments, status, message in [
        (["--", "true"], 2, "no .NET or Mono process"),
        (["--", "sh", "-c", "exit 9"], 9, "no snapshot was saved"),
        (["--", tmp_path / "absent"], 2, "cannot run"),
        ([], 2, "give one of"),
    ]:
        assert message in jitscope("snapshot", "-o", output, *arguments, status=status).stderr
    refused = jitscope("snapshot", "-o", tmp_path / "absent" / "a", "--", "echo", "ran", status=2)
    assert "cannot write" in refused.stderr and not refused.stdout
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_tiering_is_warned_of_and_repeatable_turns_it_off(commands, output):
    env = {"DOTNET_EnableAVX2": 0, "DOTNET_ConnectionString": "secret"}
    assert "--repeatable" in jitscope("snapshot", "-o", output, "--", *commands["dotnet"], env=env).stderr
    report = jitscope_json("asmdiff", output, output)
    assert "tiered compilation" in report["warnings"][0]
    assert report["a"]["settings"] == ["DOTNET_EnableAVX2=0"]
    assert report["a"]["runtime"].startswith(f".NET {NEWEST.major}") and "libclrjit.so" in report["a"]["jit"]

    snapshot(output, commands["dotnet"], env={"DOTNET_ReadyToRun": 1})
    report = jitscope_json("asmdiff", output, output)
    assert not report["warnings"]
    assert {"DOTNET_TieredCompilation=0", "DOTNET_ReadyToRun=1"} <= set(report["a"]["settings"])


def test_a_process_and_its_core_give_one_snapshot(sample, tmp_path):
    with Process([*sample, "wait"], env=JIT_AT_ONCE) as process:
        assert jitscope_json("snapshot", "-o", tmp_path / "live", "--pid", process.pid)["methods"] >= 4
        jitscope("asmdiff", "--pid", process.pid, tmp_path / "live")
        jitscope("snapshot", "-o", tmp_path / "core", "--core", process.core("kernel"))
    report = jitscope_json("asmdiff", tmp_path / "live", tmp_path / "core")
    assert report["a"]["settings"] == report["b"]["settings"] and report["totals"]["same"] >= 4


def test_asmdiff_in_a_debugger(debugger, tmp_path):
    saved, assembly, env = tmp_path / "saved.snap", program("Frames"), {"DOTNET_TieredPGO": 0}
    jitscope("snapshot", "-o", saved, "--", *NEWEST.command(assembly, "Osr"), env=env)
    with NEWEST.start(assembly, "Osr", env=env) as process:
        out = debugger.run(
            *debugger.select_functions("Scenes.Osr", pid=process.pid),
            f"asmdiff {saved}",
            "asmdiff -u",
            "asmdiff Scenes.Osr Witness.Stop",
            f"jitscope snapshot -o {tmp_path / 'again.snap'}",
            pid=process.pid,
        )
    assert re.search(r"^Frames.Scenes.Osr.*OSR\]\nsame", out[1], re.M)
    assert re.search(r"\[Tier-0.*\] -> \[.*OSR\]\ndifferent", out[2]) and "\n+ " in out[2]
    assert re.search(r"Scenes.Osr.*OSR\] -> Witness.Stop.*\ndifferent", out[3])
    assert "Frames.Scenes.Osr" in methods(tmp_path / "again.snap")


def test_tiers_of_one_method_from_a_shell():
    with NEWEST.start(program("Frames"), "Osr", env={"DOTNET_TieredPGO": 0}) as process:
        command = ["asmdiff", "--pid", process.pid]
        (method,) = jitscope_json(*command, "Scenes.Osr", "--tier", "tier0", status=1)["methods"]
        assert (method["tier_a"], method["tier_b"]) == ("Tier-0", "Tier-1 OSR")
        assert "[Tier-1 OSR]" in jitscope(*command, "Scenes.Osr", "--tier", "AOT", status=2).stderr
        assert "several methods" in jitscope(*command, "Witness.*", status=2).stderr

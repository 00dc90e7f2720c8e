"""The runtime, the program, its core and the temporary files may have spaces and accents in their paths."""

import shutil
from pathlib import Path

import pytest

from harness import DEBUGGERS, RUNTIMES, Process, jitscope, parse_backtrace, program, stack_threads

NEWEST = RUNTIMES[-1]
POST = ("Shop.Ledger<int>.Post", "Demo.cs")
# In the C locale GDB takes its text to be ASCII.
LOCALES = ["C.UTF-8", "C"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("paths") / "Zoë's café"
    shutil.copytree(NEWEST.dotnet.parent, made / "dot nét")
    shutil.copytree(program("Demo").parent, made / "bïn dir")
    yield made
    shutil.rmtree(made)


@pytest.fixture(scope="module")
def command(folder):
    return [folder / "dot nét" / "dotnet", folder / "bïn dir" / "Demo.dll"]


@pytest.fixture(scope="module")
def core(command, folder):
    with Process(command) as process:
        return Path(shutil.move(process.core("kernel"), folder / "lé core"))


def test_commands(command, core, folder):
    sysroot = folder / "sys röot"
    sysroot.symlink_to("/")
    target = ["--core", core, "--exe", command[0], "--sysroot", sysroot]
    frames = [frame for thread in stack_threads(*target).values() for frame in thread["frames"]]
    assert POST in [(frame["function"], Path(frame["file"] or "").name) for frame in frames]
    jitscope("snapshot", "-o", folder / "snäp shot", *target)
    assert "Demo.cs" in jitscope("disasm", folder / "snäp shot", "Ledger*.Post").stdout


@pytest.mark.parametrize("locale", LOCALES)
@pytest.mark.parametrize("debugger", DEBUGGERS[:2], ids=str)
def test_core_in_a_debugger(command, core, folder, debugger, locale):
    saved = folder / f"from {debugger} in {locale} é"
    env = {"LC_ALL": locale, "TMPDIR": folder}
    said = debugger.run("bt", f'jitscope snapshot -o "{saved}"', core=core, exe=command[0], env=env)
    assert POST in [(frame.function, frame.file) for frame in parse_backtrace(said[0])], said.text
    assert saved.exists(), said.text


@pytest.mark.parametrize("debugger", DEBUGGERS[:2], ids=str)
def test_breakpoint(command, folder, debugger):
    env = {"LC_ALL": "C", "TMPDIR": folder}
    said = debugger.run("jitscope break Ledger.Post", debugger.start, "bt", launch=command, env=env)
    assert parse_backtrace(said[2])[0].place[:2] == POST, said.text

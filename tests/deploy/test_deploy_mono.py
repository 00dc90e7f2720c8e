"""Mono in a container, from this machine and through a debugger's server."""

import shutil
from pathlib import Path

import pytest

from containers import Contained, make_root, run_apart
from harness import GDB, LLDB, at, jitscope, parse_backtrace, require, stack_threads
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS
from remotes import Remote

MAIN = at("Shop.Scenes.Main", MONO_PROGRAMS / "Scenes.cs", "main")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = shutil.copytree(DEBIAN_MONO.program("Scenes").parent, tmp_path_factory.mktemp("mono") / "app")
    library = Path("/usr/lib/mono")
    assemblies = [library / "4.5" / f"{name}.dll" for name in ("mscorlib", "System", "System.Core")]
    for path in (DEBIAN_MONO.executable, library / "aot-cache" / "amd64" / "mscorlib.dll.so", *assemblies):
        shutil.copy(require(path), folder)
    return make_root(tmp_path_factory.mktemp("root of a contäiner"), folder / "mono-sgen")


def start(root):
    return Contained(root, "/app/mono-sgen", "/app/Scenes.exe", "Library", env={"MONO_PATH": "/app"})


def assert_commands_work(*target):
    frames = next(iter(stack_threads(*target).values()))["frames"]
    places = [(frame["function"], frame["line"] or frame["tier"]) for frame in frames]
    assert {("System.Array.Sort<T>", "AOT"), (MAIN[0], MAIN[2])} <= set(places)
    assert "string[]" in jitscope("gcinfo", *target).stdout
    assert '"Library"' in jitscope("disasm", *target, "Shop.Scenes.Main").stdout


def assert_backtrace(text):
    places = [frame.place for frame in parse_backtrace(text)]
    assert MAIN in places and "System.Array.Sort<T>" in [function for function, *_ in places], text


def test_attach_and_core(root):
    with start(root) as process:
        assert_commands_work("--pid", process.pid)
        for debugger in (GDB, LLDB):
            assert_backtrace(debugger.run("bt", pid=process.pid)[0])
        assert_commands_work("--core", process.core("kernel"), "--sysroot", root)


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
def test_through_a_server(root, debugger):
    sysroot = debugger.pick(f"set sysroot {root}", f"platform select --sysroot '{root}' host")
    with start(root) as process, Remote(debugger, process.pid) as remote:
        assert_backtrace(run_apart(debugger, [sysroot, remote.connect, "bt", "detach"]))

"""Breakpoints in a process that the debugger reaches through a server, or in a container."""

import re

import pytest

from containers import Contained, make_root, run_apart
from control.shop import Shop, writable_code
from deployments import published
from harness import GDB, LLDB, NEWEST, PROGRAMS, parse_backtrace, source_line
from harness.mono import DEBIAN_MONO
from remotes import Remote

pytestmark = pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)


@pytest.mark.parametrize("runtime", [NEWEST, DEBIAN_MONO], ids=str)
def test_through_a_server(runtime, debugger):
    shop = Shop(runtime, debugger)
    with runtime.start(shop.assembly(), "spin") as process, Remote(debugger, process.pid) as remote:
        commands = [
            remote.connect,
            # gdbserver reports its own SIGSTOP late if a collection's signal came first.
            *debugger.pick(["handle SIGSTOP nostop noprint nopass"], []),
            f"tbreak Shop.cs:{shop.line('tick')}",
            "continue",
            "finish",
            "detach",
            *debugger.pick(["info signals 11"], []),
        ]
        said = run_apart(debugger, commands, exe=process.command[0])
        assert f"Shop.cs:{shop.line('tick')}" in said
        assert "Shop.Program.Spin" in said.rpartition("// @tick")[2]
        assert debugger.kind != "gdb" or re.search(r"SIGSEGV\s+Yes\s+Yes\s+Yes", said)
        assert writable_code(process.pid) == []
        assert process.finish() == 0


def test_in_a_container(debugger, tmp_path):
    root = make_root(tmp_path, published("10.0.12", "self-contained"))
    line = source_line(PROGRAMS / "Demo.cs", "post") + 1
    with Contained(root, "/app/Demo") as process:
        said = debugger.run(
            f"b Demo.cs:{line}",
            debugger.shell(process.shell_line_to_resume()),
            "continue",
            "bt 1",
            "detach",
            pid=process.pid,
        )
        (frame,) = parse_backtrace(said[3])
        assert (frame.function, frame.line) == ("Shop.Ledger<int>.Post", line)
        assert process.finish() == 0

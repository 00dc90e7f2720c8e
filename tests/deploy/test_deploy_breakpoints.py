"""Breakpoints in a process that the debugger reaches through a server, or in a container."""

import re

import pytest

from containers import Contained, make_root, require_namespaces
from control.shop import Shop, writable_code
from deployments import published
from harness import DEBUGGERS, PROGRAMS, RUNTIMES, parse_backtrace, run, source_line
from harness.mono import DEBIAN_MONO
from remotes import Remote

pytestmark = pytest.mark.parametrize("debugger", DEBUGGERS[:2], ids=str)


@pytest.mark.parametrize("runtime", [RUNTIMES[-1], DEBIAN_MONO], ids=str)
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
        words = debugger.command(commands, exe=process.command[0])
        # In its own PID namespace, the debugger cannot reach the process through /proc.
        said = run([*require_namespaces(), "--mount-proc", *words], env=debugger.env, merge=True).stdout
        assert f"Shop.cs:{shop.line('tick')}" in said
        assert "Shop.Program.Spin" in said.rpartition("// @tick")[2]
        assert debugger.kind != "gdb" or re.search(r"SIGSEGV\s+Yes\s+Yes\s+Yes", said)
        assert writable_code(process.pid) == []
        assert process.finish() == 0


def test_in_a_container(debugger, tmp_path):
    root = make_root(tmp_path, published("10.0.12", "self-contained"))
    line = source_line(PROGRAMS / "Demo.cs", "post") + 1
    with Contained(root, "/app/Demo") as process:
        go = tmp_path / "go.sh"
        go.write_text(f"echo > /proc/{process.pid}/fd/0\n")
        said = debugger.run(
            debugger.pick("break", "b") + f" Demo.cs:{line}",
            debugger.pick("shell", "platform shell") + f" sh {go}",
            "continue",
            "bt 1",
            "detach",
            pid=process.pid,
        )
        (frame,) = parse_backtrace(said[3])
        assert (frame.function, frame.line) == ("Shop.Ledger<int>.Post", line)
        assert process.finish() == 0

"""The recipes in docs/debuggers.md, driven as an editor does."""

import contextlib

import pytest

from harness import JITSCOPE, LLDBS, NEW_GDB, NEWEST, require
from harness.dap import Adapter
from shop import SOURCE, Shop, writable_code

# GDB has an adapter from version 14.
WITH_ADAPTERS = [NEW_GDB, *LLDBS]
pytestmark = pytest.mark.parametrize("debugger", WITH_ADAPTERS, ids=str)


def adapter_and_settings(debugger):
    if debugger.kind == "gdb":
        return Adapter([JITSCOPE, "gdb", "-nx", "-i", "dap"], env=debugger.env), {}
    settings = {
        "initCommands": [debugger.load_plugin],
        "postRunCommands": ["jitscope sync --editor"],
        "disableASLR": False,
        "sourceInitFile": False,
    }
    return Adapter([require(debugger.path.with_name("lldb-dap"))]), settings


@contextlib.contextmanager
def session(shop, first, **process):
    """Launches or attaches, with breakpoints on the marked lines `first`."""
    adapter, settings = adapter_and_settings(shop.debugger)
    with adapter:
        adapter.request("initialize", adapterID="test", linesStartAt1=True, pathFormat="path")
        start = adapter.send("attach" if "pid" in process else "launch", **process, **settings)
        adapter.event("initialized")
        set_breakpoints(adapter, shop, first)
        adapter.request("configurationDone")
        adapter.response(start)
        yield adapter


def set_breakpoints(adapter, shop, marks):
    lines = [{"line": shop.line(mark)} for mark in marks]
    adapter.request("setBreakpoints", source={"path": SOURCE}, breakpoints=lines)


def next_stop(adapter):
    thread = adapter.event("stopped")["threadId"]
    frame = adapter.stack(thread)[0]
    return thread, (frame.function, frame.line)


def test_breakpoints_and_steps(debugger):
    shop = Shop(NEWEST, debugger)
    with session(shop, ["second"], program=shop.runtime.dotnet, args=[shop.assembly(), "steps"]) as adapter:
        thread, first = next_stop(adapter)
        places = [first]
        for request in ["next", "stepIn", "stepOut", "next", "continue"]:
            if request == "continue":
                set_breakpoints(adapter, shop, ["called-back"])
            adapter.request(request, threadId=thread)
            places.append(next_stop(adapter)[1])
    assert places == [
        ("Shop.Program.Steps", shop.line("second")),
        ("Shop.Program.Steps", shop.line("call")),
        ("Shop.Ledger<int>.Post", shop.line("post") - 1),
        ("Shop.Program.Steps", shop.line("call")),
        ("Shop.Program.Steps", shop.line("virtual")),
        ("Shop.Program.CalledBack", shop.line("called-back")),
    ]


def test_the_first_breakpoint_is_set_while_the_program_runs(debugger):
    shop = Shop(NEWEST, debugger)
    with (
        shop.runtime.start(shop.assembly(), "spin") as process,
        session(shop, [], pid=process.pid, program=shop.runtime.dotnet) as adapter,
    ):
        if debugger.kind == "gdb":
            adapter.request("continue", threadId=adapter.event("stopped")["threadId"])
        process.wait_asleep(process.tid)
        set_breakpoints(adapter, shop, ["tick"])
        assert next_stop(adapter)[1] == ("Shop.Program.Tick", shop.line("tick"))
        if debugger.kind == "lldb":
            adapter.request("evaluate", expression="`process detach", context="repl")
        else:
            adapter.request("disconnect", terminateDebuggee=False)
            adapter.wait_for_end()
        assert writable_code(process.pid) == []
        assert process.finish() == 0

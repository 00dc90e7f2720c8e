"""The recipes in docs/debuggers.md, driven as an editor does."""

import pytest

from harness import DEBUGGERS, JITSCOPE, RUNTIMES, require
from harness.dap import Adapter
from shop import SOURCE, Shop

# GDB has an adapter from version 14. lldb-dap 21 may report a hidden breakpoint as a stop.
WITH_ADAPTERS = [debugger for debugger in DEBUGGERS if debugger.name in ("lldb", "gdb_new")]


def adapter_and_settings(debugger):
    if debugger.kind == "gdb":
        return Adapter([JITSCOPE, "gdb", "-nx", "-i", "dap"], env=debugger.env), {}
    plugin = JITSCOPE.parents[1] / "lib" / "jitscope" / "libjitscope-lldb.so"
    settings = {
        "initCommands": [f"plugin load {plugin}"],
        "postRunCommands": ["jitscope sync --editor"],
        "disableASLR": False,
        "sourceInitFile": False,
    }
    return Adapter([require(debugger.path.with_name("lldb-dap"))]), settings


@pytest.mark.parametrize("debugger", WITH_ADAPTERS, ids=str)
def test_breakpoint_and_steps(debugger):
    shop = Shop(RUNTIMES[-1], debugger)
    adapter, settings = adapter_and_settings(debugger)
    with adapter:
        adapter.request("initialize", adapterID="test", linesStartAt1=True, pathFormat="path")
        launch = adapter.send(
            "launch", program=shop.runtime.dotnet, args=[shop.assembly(), "steps"], **settings
        )
        adapter.event("initialized")
        adapter.request(
            "setBreakpoints", source={"path": SOURCE}, breakpoints=[{"line": shop.line("second")}]
        )
        adapter.request("configurationDone")
        adapter.response(launch)
        thread = adapter.event("stopped")["threadId"]
        places = [adapter.stack(thread)[0]]
        for request in debugger.pick(["next", "stepIn", "stepOut"], ["next", "next", "stepOut"]):
            adapter.request(request, threadId=thread)
            adapter.event("stopped")
            places.append(adapter.stack(thread)[0])
    steps = [("Shop.Program.Steps", shop.line(mark)) for mark in ("second", "call", "virtual")]
    into = [("Shop.Ledger<int>.Post", shop.line("post") - 1), steps[1]]
    over = [steps[2], ("Shop.Program.Main", shop.line("steps"))]
    assert [(frame.function, frame.line) for frame in places] == steps[:2] + debugger.pick(into, over)

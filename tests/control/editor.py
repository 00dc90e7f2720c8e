"""Starting Shop.cs as an editor does, by the recipes in docs/debuggers.md."""

import contextlib

from harness import JITSCOPE, LLDBS, NEW_GDB, require
from harness.dap import Adapter
from shop import SOURCE

# GDB has an adapter from version 14.
WITH_ADAPTERS = [NEW_GDB, *LLDBS]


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

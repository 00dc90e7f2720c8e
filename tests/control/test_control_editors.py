"""Breakpoints and steps through the debug adapters."""

import pytest

from editor import WITH_ADAPTERS, session, set_breakpoints
from harness import NEWEST
from shop import Shop, writable_code

pytestmark = pytest.mark.parametrize("debugger", WITH_ADAPTERS, ids=str)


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
        adapter.request("disconnect", terminateDebuggee=False)
        adapter.wait_for_end()
        assert writable_code(process.pid) == []
        assert process.finish() == 0

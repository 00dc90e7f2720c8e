"""A debugger that lets go without notice, or while every thread runs, still leaves the process as it was."""

import pytest

from editor import WITH_ADAPTERS, session
from harness import DEBUGGERS, GDBS, NEWEST
from harness.cli import wait_until
from shop import WRITABLE_CODE, Shop, writable_code


def assert_goes_on_unchanged(process):
    assert writable_code(process.pid) == []
    process.resume()
    assert process.lines == ["calls 101"]
    assert process.finish() == 0


def detach_by(debugger, *commands):
    """Gives what those commands printed."""
    shop = Shop(NEWEST, debugger)
    with NEWEST.start(shop.assembly(), "attach") as process:
        maps = debugger.shell(f"cat /proc/{process.pid}/maps")
        said = debugger.run(shop.break_at("@posted"), maps, *commands, maps + " -", pid=process.pid)
        assert WRITABLE_CODE in said[1] and "not quite" not in said.text
        assert_goes_on_unchanged(process)
    return said


@pytest.mark.parametrize("debugger", DEBUGGERS, ids=str)
def test_detach_while_running(debugger):
    said = detach_by(
        debugger,
        *debugger.pick(["continue &"], ["script lldb.debugger.SetAsync(True)", "process continue"]),
        debugger.shell("sleep 0.2"),
        "detach",
    )
    assert "libcoreclr" in said[-1] and WRITABLE_CODE not in said[-1]


@pytest.mark.parametrize("debugger", GDBS, ids=str)
def test_leaving_gdb_while_running(debugger):
    assert WRITABLE_CODE in detach_by(debugger, "continue &")[-1]


@pytest.mark.parametrize("debugger", WITH_ADAPTERS, ids=str)
def test_disconnect_in_an_editor(debugger):
    shop = Shop(NEWEST, debugger)
    with NEWEST.start(shop.assembly(), "attach") as process:
        with session(shop, ["posted"], pid=process.pid, program=NEWEST.dotnet) as adapter:
            wait_until(lambda: writable_code(process.pid))
            adapter.request("disconnect", terminateDebuggee=False)
            adapter.wait_for_end()
        assert_goes_on_unchanged(process)

"""gdbserver and lldb-server on loopback. The debugger has its own PID namespace, so /proc is no help."""

import pytest

from containers import Contained, make_root, run_apart
from deployments import published
from harness import GDB, LLDB, PROGRAMS, Process, Runtime, compile_c, parse_threads, program
from harness.expectations import DEMO, DEMO_WITHOUT_LINES, WIDE, assert_stack
from remotes import Remote

pytestmark = pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)


def backtrace_all(debugger, process, *opening, exe=None):
    """Gives the stacks, and how many requests the whole session took."""
    with Remote(debugger, process.pid) as remote:
        said = run_apart(debugger, [*opening, remote.connect, debugger.backtrace_all, "detach"], exe=exe)
        return parse_threads(said), remote.requests


def test_wide_takes_at_most_twice_the_round_trips_of_c(debugger):
    with Process([compile_c(PROGRAMS / "wide.c", PROGRAMS / "probe.c")]) as process:
        _, native = backtrace_all(debugger, process, exe=process.command[0])
    with Runtime(10).start(program("Wide")) as process:
        stacks, managed = backtrace_all(debugger, process, exe=process.command[0])
    workers = [frames for frames in stacks if "Wide.Work" in str(frames)]
    assert len(workers) == 64
    for frames in workers:
        assert_stack(frames, WIDE)
    print(f"{debugger}: {sum(managed.values())} requests for .NET, {sum(native.values())} for C")
    assert sum(managed.values()) <= 2 * sum(native.values()), (managed, native)


def test_files_that_only_the_server_has(debugger, tmp_path):
    root = make_root(tmp_path, published("10.0.12", "self-contained"))
    sysroot = debugger.pick(f"set sysroot {root}", f"platform select --sysroot {root} host")
    # GDB fetches the libraries from its server, but not the PDB.
    for opening, places in [([sysroot], DEMO), *debugger.pick([([], DEMO_WITHOUT_LINES)], [])]:
        with Contained(root, "/app/Demo") as process:
            stacks, _ = backtrace_all(debugger, process, *opening)
        (frames,) = (frames for frames in stacks if "probe_stop" in str(frames))
        assert_stack(frames, places)

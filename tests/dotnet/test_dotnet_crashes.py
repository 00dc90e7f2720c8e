"""The cores of programs that crashed."""

import pytest

from harness import at, frames_of, parse_backtrace, program, stack_threads
from harness.expectations import assert_stack


@pytest.fixture(
    scope="module", params=["abort", "unhandled", "null-reference", "fail-fast", "call-null", "overflow"]
)
def crash(request, runtime):
    """The core, the thread that crashed, and the places that its stack must have."""
    places = [at("Crash.Die", "Crash.cs", request.param), at("Crash.Main", "Crash.cs", "main")]
    with runtime.start(program("Crash"), request.param) as process:
        yield process.crash_core(), process.pid, places


def test_stack(crash):
    core, tid, places = crash
    thread = stack_threads("--core", core)[tid]
    assert thread["end"] == "outermost"
    assert_stack(frames_of(thread), places)


def test_backtrace(runtime, crash, debugger):
    core, _, places = crash
    assert_stack(parse_backtrace(debugger.run("bt", core=core, exe=runtime.dotnet)[0]), places)

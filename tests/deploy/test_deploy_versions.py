"""The oldest and newest patch releases to be had, beside those that every other test uses."""

import pytest

from deployments import assert_commands_work, assert_debugger_works, published
from harness import DEBUGGERS, Process, jitscope


@pytest.mark.parametrize("version", ["8.0.0", "8.0.31", "9.0.20", "10.0.0"])
def test_patch(version, tmp_path):
    with Process([published(version, "self-contained")]) as process:
        assert f".NET {version}" in jitscope("status", "--pid", process.pid).stdout
        assert_commands_work(["--pid", process.pid], tmp_path)
        assert_debugger_works(DEBUGGERS[0], pid=process.pid)
        assert_commands_work(["--core", process.core("kernel")], tmp_path)


def test_dotnet_11_is_refused():
    with Process([published("11.0.0", "self-contained")]) as process:
        said = jitscope("stack", "--pid", process.pid)
    assert ".NET 11.0.0 is not supported" in said.stderr
    assert "probe_stop" in said.stdout and "Shop." not in said.stdout

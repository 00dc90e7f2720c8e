"""The oldest and newest patch releases to be had, beside those that every other test uses."""

import pytest

from deployments import assert_commands_work, assert_debugger_works, files_beside, place, published
from harness import GDB, Process, jitscope, parse_backtrace


@pytest.mark.parametrize("version", ["8.0.0", "8.0.34", "9.0.23", "10.0.0", "10.0.15"])
def test_patch(version, tmp_path):
    with Process([published(version, "self-contained")]) as process:
        assert f".NET {version}" in jitscope("status", "--pid", process.pid).stdout
        assert_commands_work(["--pid", process.pid], tmp_path)
        assert_debugger_works(GDB, pid=process.pid)
        assert_commands_work(["--core", process.core("kernel")], tmp_path)
    # The globals by which the runtime announces code have moved between patches before.
    said = GDB.run("break Ledger.Post", "run", "bt 1", launch=process.command)
    assert parse_backtrace(said[2])[0].function == "Shop.Ledger<int>.Post"


@pytest.mark.parametrize(
    ("real", "made_up", "complaint"),
    [
        (b'["11.0.0",', b'["12.0.0",', ".NET 12.0.0 is not supported; jitscope"),
        (b'"DebugInfo":"c1"', b'"DebugInfo":"c2"', "descriptor lacks version c1 of DebugInfo"),
        (b'"LoadedImageLayout"', b'"MappedImageLayout"', "descriptor lacks PEImage LoadedImageLayout"),
    ],
    ids=["version", "contract", "field"],
)
def test_a_runtime_that_describes_itself_otherwise_is_refused(real, made_up, complaint, tmp_path):
    place(files_beside(published("11.0.0", "self-contained")), tmp_path)
    library = tmp_path / "libcoreclr.so"
    contents = library.read_bytes()
    assert contents.count(real) == 1
    library.unlink()
    library.write_bytes(contents.replace(real, made_up))
    with Process([tmp_path / "Demo"]) as process:
        said = jitscope("stack", "--pid", process.pid)
    assert complaint in said.stderr
    assert "probe_stop" in said.stdout and "Shop." not in said.stdout

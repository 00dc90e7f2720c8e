"""Programs and sources as users have them: awkward paths, Windows' line ends, and PDBs from Windows."""

import pytest

from harness import NEWEST, PROGRAMS, compile_csharp, copy_of, frames_of, parse_backtrace, stack_threads
from harness.expectations import DEMO, assert_stack


def saved_on_windows(folder):
    """The sources of Demo, with a byte order mark and CRLF."""
    folder.mkdir()
    for name in ("Demo.cs", "Probe.cs"):
        (folder / name).write_bytes((PROGRAMS / name).read_text().replace("\n", "\r\n").encode("utf-8-sig"))
        yield folder / name


@pytest.fixture(scope="module")
def odd_demo(tmp_path_factory):
    """The program and its sources are in a folder with spaces, accents and quotes in its name."""
    folder = tmp_path_factory.mktemp("odd") / "Zoë's `café` (1) $HOME"
    return copy_of(compile_csharp(*saved_on_windows(folder)), folder / "bïn dir")


def test_odd_paths(runtime, odd_demo):
    with runtime.start(odd_demo) as process:
        assert_stack(frames_of(stack_threads("--pid", process.pid)[process.tid]), DEMO)
        assert_stack(frames_of(stack_threads("--core", process.core("kernel"))[process.tid]), DEMO)


def test_odd_paths_in_a_debugger(debugger, odd_demo):
    with NEWEST.start(odd_demo) as process:
        assert_stack(parse_backtrace(debugger.run("bt", pid=process.pid)[0]), DEMO)


def test_sources_of_a_program_built_on_windows(debugger, tmp_path):
    """With the settings of docs/symbol-files.md."""
    folder, built_in = tmp_path / "my söurces", r"C:\My Projects\Shöp"
    assembly = compile_csharp(*saved_on_windows(folder), flags=[f"-pathmap:{folder}={built_in}"])
    finding = debugger.pick(
        f"set substitute-path 'C:/My Projects/Shöp' '{folder}'",
        f"settings set target.source-map '{built_in}' '{folder}'",
    )
    _, file, line = DEMO[0]
    said = debugger.run(finding, f"b {file}:{line}", debugger.start, "bt", launch=NEWEST.command(assembly))
    assert "Probe.Stop(); // @post\n" in said[2]
    assert_stack(parse_backtrace(said[3]), DEMO)

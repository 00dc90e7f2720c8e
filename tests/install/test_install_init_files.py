"""`jitscope install` and `uninstall`."""

import os

import pytest

from harness import jitscope, parse_backtrace, run
from harness.expectations import DEMO, assert_stack

SETTINGS = {
    "none": {},
    "empty": {".gdbinit": b"", ".lldbinit": b""},
    "plain": {".gdbinit": b"set print pretty on\n", ".lldbinit": b"settings set stop-line-count-after 2"},
    "windows": {".gdbinit": b"# caf\xe9\r\nset height 0\r\n", ".lldbinit": b"\xef\xbb\xbf# \0\r\n\r"},
    "other-places": {".config/gdb/gdbinit": b"set height 0", ".gdbinit": b"\n\n", ".lldbinit-lldb": b"#\n"},
    "sos": {
        ".lldbinit": b"#START - ADDED BY SOS INSTALLER\nplugin load sos.so\n#END - ADDED BY SOS INSTALLER\n"
    },
}
OWN = b"set height 0\n"


def at_home(home):
    return {"HOME": home, "XDG_CONFIG_HOME": home / ".config"}


def contents(home):
    """Everything about the files but their times."""
    return {
        str(path.relative_to(home)): (
            path.lstat().st_mode,
            path.is_symlink() and os.readlink(path),
            path.is_file() and path.read_bytes(),
        )
        for path in home.rglob("*")
    }


def backtrace_with_init_files(debugger, process, home):
    command = debugger.command(["bt"], pid=process.pid, plugin=False)
    command.remove(debugger.pick("-nx", "--no-lldbinit"))
    return parse_backtrace(run(command, env=at_home(home)).stdout)


def test_plain_debugger_after_install_and_uninstall(prefix, debugger, demo, tmp_path):
    run([prefix / "bin" / "jitscope", "install"], env=at_home(tmp_path))
    assert_stack(backtrace_with_init_files(debugger, demo, tmp_path), DEMO)
    run([prefix / "bin" / "jitscope", "uninstall"], env=at_home(tmp_path))
    assert DEMO[0] not in [frame.place for frame in backtrace_with_init_files(debugger, demo, tmp_path)]


def test_launcher_after_install_loads_the_plugin_once(debugger, demo, tmp_path):
    jitscope("install", env=at_home(tmp_path))
    command = debugger.command(["bt"], pid=demo.pid)
    command.remove(debugger.pick("-nx", "--no-lldbinit"))
    text = run(command, env={**debugger.env, **at_home(tmp_path)}, merge=True).stdout
    assert_stack(parse_backtrace(text), DEMO)
    assert "error" not in text.lower()


def check_round_trip(home):
    before = contents(home)
    jitscope("install", env=at_home(home))
    once = contents(home)
    assert all(once[name][1] == link and once[name][0] == mode for name, (mode, link, _) in before.items())
    assert all(once[name][2].startswith(text) for name, (_, _, text) in before.items() if text)
    loads = b"".join(text or b"" for _, _, text in once.values())
    assert b"/jitscope-gdb.py\n" in loads and b"/libjitscope-lldb.so\n" in loads
    jitscope("install", env=at_home(home))
    assert contents(home) == once
    for _ in range(2):
        jitscope("uninstall", env=at_home(home))
        assert contents(home) == before


@pytest.mark.parametrize("kind", SETTINGS)
def test_uninstall_undoes_install_exactly(kind, tmp_path):
    for name, text in SETTINGS[kind].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text)
        (tmp_path / name).chmod(0o640)
    check_round_trip(tmp_path)


def test_links_stay_links_even_to_nothing(tmp_path):
    (tmp_path / "dotfile").write_bytes(OWN)
    (tmp_path / ".gdbinit").symlink_to("dotfile")
    (tmp_path / ".lldbinit").symlink_to("not yet")
    check_round_trip(tmp_path)


# What may happen to a file of OWN and a block, and what should then be left of it.
EDITS = {
    "lines added": (lambda text: b"# first\n" + text + b"# last\n", b"# first\n" + OWN + b"# last\n"),
    "line put inside": (lambda text: text.replace(b"# <<<", b"# mine\n# <<<"), OWN + b"# mine\n"),
    "CRLF": (lambda text: text.replace(b"\n", b"\r\n"), OWN.replace(b"\n", b"\r\n")),
    "no final line break": (lambda text: text.rstrip(), OWN),
    "no last line": (lambda text: text.partition(b"# <<<")[0] + b"# mine\n", OWN + b"# mine\n"),
    "merged with itself": (lambda text: text * 2, OWN * 2),
}


@pytest.mark.parametrize("installs_again", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_later_edits_are_kept(edit, installs_again, tmp_path):
    change, left = EDITS[edit]
    file = tmp_path / ".gdbinit"
    file.write_bytes(OWN)
    jitscope("install", env=at_home(tmp_path))
    file.write_bytes(change(file.read_bytes()))
    if installs_again:
        jitscope("install", env=at_home(tmp_path))
        assert file.read_bytes().count(b"jitscope-gdb.py") == 1
    jitscope("uninstall", env=at_home(tmp_path))
    assert file.read_bytes() == left


def test_another_installation_takes_the_block_over(prefix, tmp_path):
    jitscope("install", env=at_home(tmp_path))
    run([prefix / "bin" / "jitscope", "install"], env=at_home(tmp_path))
    assert (tmp_path / ".gdbinit").read_text().splitlines()[1:-1] == [
        f"source {prefix}/lib/jitscope/jitscope-gdb.py"
    ]
    jitscope("uninstall", env=at_home(tmp_path))
    assert contents(tmp_path) == {}


def test_folder_in_the_way_is_named(tmp_path):
    (tmp_path / ".gdbinit").mkdir()
    assert ".gdbinit is not a regular file" in jitscope("install", env=at_home(tmp_path), status=2).stderr

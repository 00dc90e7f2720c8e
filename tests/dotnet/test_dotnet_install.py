"""`jitscope install`, `uninstall`, and an installation made by CMake."""

import pytest

from expectations import DEMO, assert_stack
from harness import BUILD, RUNTIMES, jitscope, parse_backtrace, program, run

NEWEST = RUNTIMES[-1]
SETTINGS = {".gdbinit": "set print pretty on\n", ".lldbinit": "settings set stop-line-count-after 2"}


@pytest.fixture(scope="module")
def process():
    with NEWEST.start(program("Demo")) as started:
        yield started


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An installation that was then moved to a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("prefix")
    run(["cmake", "--install", BUILD, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "my tööls") / "bin" / "jitscope"


def at_home(home):
    return {"HOME": home, "XDG_CONFIG_HOME": home / ".config"}


def contents(home):
    return {path.name: path.read_text() for path in home.iterdir() if path.is_file()}


def backtrace_with_init_files(debugger, process, home):
    command = debugger.command(["bt"], pid=process.pid, plugin=False)
    command.remove(debugger.pick("-nx", "--no-lldbinit"))
    return parse_backtrace(run(command, env=at_home(home)).stdout)


def test_installed_program_finds_its_plugins(installed, debugger, process):
    command = [installed, *debugger.command(["bt"], pid=process.pid)[1:]]
    assert_stack(parse_backtrace(run(command, env=debugger.env).stdout), DEMO)


def test_plain_debugger_after_install_and_uninstall(installed, debugger, process, tmp_path):
    run([installed, "install"], env=at_home(tmp_path))
    assert_stack(backtrace_with_init_files(debugger, process, tmp_path), DEMO)
    run([installed, "uninstall"], env=at_home(tmp_path))
    assert DEMO[0] not in [frame.place for frame in backtrace_with_init_files(debugger, process, tmp_path)]


def test_launcher_after_install_loads_the_plugin_once(debugger, process, tmp_path):
    jitscope("install", env=at_home(tmp_path))
    command = debugger.command(["bt"], pid=process.pid)
    command.remove(debugger.pick("-nx", "--no-lldbinit"))
    text = run(command, env={**debugger.env, **at_home(tmp_path)}, merge=True).stdout
    assert_stack(parse_backtrace(text), DEMO)
    assert "error" not in text.lower()


@pytest.mark.parametrize("settings", [{}, SETTINGS], ids=["new", "existing"])
def test_uninstall_undoes_install_exactly(settings, tmp_path):
    for name, text in settings.items():
        (tmp_path / name).write_text(text)
    jitscope("install", env=at_home(tmp_path))
    once = contents(tmp_path)
    assert all(settings.get(name, "") in once[name] and "jitscope" in once[name] for name in SETTINGS)
    jitscope("install", env=at_home(tmp_path))
    assert contents(tmp_path) == once
    for _ in range(2):
        jitscope("uninstall", env=at_home(tmp_path))
        assert contents(tmp_path) == settings


def test_linked_init_file_stays_a_link(tmp_path):
    (tmp_path / "dotfile").write_text(SETTINGS[".gdbinit"])
    (tmp_path / ".gdbinit").symlink_to("dotfile")
    jitscope("install", env=at_home(tmp_path))
    assert (tmp_path / ".gdbinit").is_symlink()
    assert "jitscope" in (tmp_path / "dotfile").read_text()

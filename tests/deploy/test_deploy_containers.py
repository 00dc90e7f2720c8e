"""Programs with a root, a C library or files of their own, and their cores on a machine without those."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from containers import LIBRARIES, Contained, make_root
from deployments import (
    SOURCES,
    assert_commands_work,
    assert_debugger_works,
    files_beside,
    place,
    published,
    runtime_files,
)
from harness import (
    DEBUGGERS,
    GDB,
    LLDB,
    PROGRAMS,
    Process,
    compile_c,
    compile_csharp,
    frames_of,
    jitscope,
    parse_backtrace,
    run,
    tool,
)
from harness.expectations import DEMO
from ordinary_user import User

MANAGED = [place for place in DEMO if place[1] == "Demo.cs"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_root(tmp_path_factory.mktemp("root of a contäiner"), published("10.0.12", "self-contained"))


@pytest.fixture(scope="module")
def core(root):
    with Contained(root, "/app/Demo") as process:
        yield process.core("kernel")


@pytest.fixture(scope="module")
def user():
    """Its home is not among pytest's folders, which only their owner can enter."""
    with tempfile.TemporaryDirectory(prefix="jitscope-") as home:
        user = User(Path(home))
        user.install()
        yield user


def assert_managed_frames(debugger, process):
    """For a debugger that cannot name the native ones."""
    said = debugger.run("bt", pid=process.pid)
    frames = parse_backtrace(said[0])
    assert [frame.place for frame in frames if frame.place in MANAGED] == MANAGED, said.text
    return said


def test_attach(root, tmp_path):
    with Contained(root, "/app/Demo") as process:
        assert_commands_work(["--pid", process.pid], tmp_path)
        for debugger in DEBUGGERS:
            assert_debugger_works(debugger, pid=process.pid)


def test_threads_are_known_by_other_ids_inside(root):
    """The runtime's record of a thread says which of its frames the collector skips."""
    with Contained(root, "/app/Demo") as process:
        assert int(run([tool("runtime_threads"), process.pid]).stdout) >= 2  # the first and the finalizer


def test_attach_to_a_chroot(root, tmp_path):
    with Contained(root, "/app/Demo", how="chroot") as process:
        assert_commands_work(["--pid", process.pid], tmp_path)
        for debugger in (GDB, LLDB):
            assert_debugger_works(debugger, pid=process.pid)
        said = GDB.run("detach", "show sysroot", pid=process.pid)
        assert '"target:"' in said[1]


def test_core_with_sysroot(root, core, tmp_path):
    assert_commands_work(["--core", core, "--sysroot", root], tmp_path)


def test_core_with_the_debuggers_sysroot(root, core, debugger):
    program = root / "app" / "Demo"
    opening = debugger.pick(
        [f"set sysroot {root}", f"file '{program}'", f"core-file {core}"],
        [f"platform select --sysroot '{root}' host", f"target create '{program}' --core {core}"],
    )
    assert_debugger_works(debugger, *opening)


def test_missing_files_are_named_together(root, core):
    said = jitscope("stack", "--core", core).stderr
    (note,) = (line for line in said.splitlines() if "this machine lacks" in line)
    for path in (
        "app/libcoreclr.so",
        "app/Demo.dll",
        "app/System.Private.CoreLib.dll",
        f"{LIBRARIES}/libc.so.6",
    ):
        assert f"/{path}" in note
    assert "--sysroot" in note and "memfd" not in note
    assert "/app/libcoreclr.so" in LLDB.run("bt", core=core).text.partition("this machine lacks")[2]

    # The program's own folder is found from the program.
    said = jitscope("stack", "--core", core, "--exe", root / "app" / "Demo").stderr
    assert f"/{LIBRARIES}/libc.so.6" in said and "/app/" not in said


@pytest.mark.parametrize("name", ["libcoreclr.so", "System.Private.CoreLib.dll"])
def test_file_of_another_patch_is_refused(root, core, name, tmp_path):
    other = tmp_path / "root"
    place([path for path in runtime_files("10.0.0", "linux-x64") if path.name == name], other / "app")
    place([path for path in (root / "app").iterdir() if path.name != name], other / "app")
    for folder in ("opt", "lib64"):
        (other / folder).symlink_to(root / folder)
    said = jitscope("disasm", "--core", core, "--sysroot", other, "System.String.Concat", status=2)
    assert re.search(f"{name} is not the build", said.stderr)


def test_rootless_container(user):
    root = user.own(make_root(user.folder("root"), published("10.0.12", "self-contained")))
    with Contained(root, "/app/Demo", user=user) as process:
        assert_commands_work(["--pid", process.pid], root, jitscope=user.jitscope)
        for debugger in (GDB, LLDB):
            assert_debugger_works(user.debugger(debugger), pid=process.pid)


def replace_files(folder):
    """As an upgrade does."""
    newer = [*runtime_files("10.0.0", "linux-x64"), compile_c(PROGRAMS / "wrong_cfi.c", name="libprobe.so")]
    for path in newer:
        (folder / path.name).unlink(missing_ok=True)
    place(newer, folder)
    (folder / "Demo.dll").unlink()


def test_files_replaced_since_the_start(tmp_path):
    folder = tmp_path / "app"
    place(files_beside(published("10.0.12", "self-contained")), folder)
    with Process([folder / "Demo"]) as process:
        replace_files(folder)
        assert_commands_work(["--pid", process.pid], tmp_path)
        assert_debugger_works(LLDB, pid=process.pid)
        assert_managed_frames(GDB, process)
        said = jitscope("stack", "--core", process.core("kernel")).stderr
        assert "libcoreclr.so (deleted) (another build is there)" in said


def test_replaced_files_that_only_root_could_open(user):
    folder = user.folder("app")
    place(files_beside(published("10.0.12", "self-contained")), folder)
    with Process([*user.prefix, folder / "Demo"]) as process:
        before = user.jitscope("disasm", "--pid", process.pid, "Shop.*").stdout
        replace_files(folder)
        assert user.jitscope("disasm", "--pid", process.pid, "Shop.*", merge=True).stdout == before
        assert "CORINFO_HELP_INIT_PINVOKE_FRAME" in before
        said = user.jitscope("stack", "--pid", process.pid, "--json")
        threads = json.loads(said.stdout)["threads"]
        assert ({thread["end"] for thread in threads}, said.stderr) == ({"outermost"}, "")
        assert [frame.place for frame in frames_of(threads[0]) if frame.place in MANAGED] == MANAGED
        assert "Shop.Ledger<int>  " in user.jitscope("gcinfo", "--pid", process.pid).stdout
        for debugger in (GDB, LLDB):
            assert "may lack names" not in assert_managed_frames(user.debugger(debugger), process).text


def test_musl(tmp_path):
    program = published("10.0.12", "self-contained", "musl")
    with Process([program], env={"LD_LIBRARY_PATH": program.parent}) as process:
        assert_commands_work(["--pid", process.pid], tmp_path)
        for debugger in (GDB, LLDB):
            assert_managed_frames(debugger, process)
        assert_commands_work(["--core", process.core("kernel")], tmp_path)


def test_collections_on_musl_do_not_stop_gdb(tmp_path):
    """LLDB passes every real-time signal by itself."""
    place(files_beside(published("10.0.12", "self-contained", "musl")), tmp_path)
    (tmp_path / "Demo.dll").unlink()
    shutil.copy(compile_csharp(SOURCES / "Collecting.cs", name="Demo"), tmp_path)
    launch = [shutil.which("env"), f"LD_LIBRARY_PATH={tmp_path}", tmp_path / "Demo"]
    assert "exited normally" in GDB.run(GDB.start, launch=launch)[0]


@pytest.mark.parametrize("library", ["libz.so.1", "libzstd.so.1", "libelf.so.1"])
def test_rules_derived_for_musl_equal_a_compilers(library):
    path = run(["cc", f"-print-file-name={library}"]).stdout.strip()
    same, different, unreached = map(int, run([tool("derive_rules"), path]).stdout.split())
    assert same > 2 * unreached and different == 0

"""Each kind of installation does the main job for an ordinary user who has no checkout and no build tree."""

import os
import re
import shutil

import pytest

from harness import BUILD, CACHE, GDB, LLDB, NEWEST, ROOT, jitscope, parse_backtrace, program, run
from harness.cli import AS_NOBODY
from harness.expectations import DEMO, assert_stack
from ia64_recorded import core_path, program_path, records


def as_user(command, **options):
    """Runs it, never as root, where the checkout and the build tree are empty folders."""
    words = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", BUILD, "--tmpfs", ROOT, "--chdir", "/"]
    if os.geteuid() == 0:
        # The runtimes are in root's home, which is closed to others.
        words += ["--tmpfs", os.path.expanduser("~"), "--dir", CACHE, "--ro-bind", CACHE, CACHE]
        words += ["--cap-add", "ALL", *AS_NOBODY]
    return run([*words, *command], merge=True, **options).stdout


def manifest():
    path = BUILD / "install_manifest.txt"
    return path.exists() and path.read_text()


@pytest.fixture(scope="module")
def packages(folder):
    before = manifest()
    run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder / "packages"])
    assert manifest() == before, "packing overwrote the list by which the user removes an installation"
    return folder / "packages"


@pytest.fixture(scope="module")
def deb(packages, folder):
    run(["dpkg-deb", "--extract", *packages.glob("*.deb"), folder / "deb"])
    return folder / "deb" / "usr"


@pytest.fixture(scope="module")
def tarball(packages, folder):
    (folder / "tar").mkdir()
    run(["tar", "-xf", *packages.glob("*.tar.gz"), "-C", folder / "tar"])
    (top,) = (folder / "tar").iterdir()
    return top


@pytest.fixture(scope="module")
def launch(folder):
    copy = shutil.copytree(program("Demo").parent, folder / "demo")
    return NEWEST.command(copy / "Demo.dll")


def test_the_user_has_neither_privilege_nor_tree():
    assert int(as_user(["id", "-u"])) != 0
    as_user(["test", "-e", ROOT / "README.md", "-o", "-e", BUILD / "bin"], status=1)


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
@pytest.mark.parametrize(("kind", "locale"), [("prefix", "C"), ("deb", "C.UTF-8"), ("tarball", "C.UTF-8")])
def test_backtrace(request, kind, locale, debugger, launch):
    words = debugger.command([debugger.break_at("probe_stop"), debugger.start, "bt"], launch=launch)
    words[0] = request.getfixturevalue(kind) / "bin" / "jitscope"
    assert_stack(parse_backtrace(as_user(words, env={**debugger.env, "LC_ALL": locale})), DEMO)


def test_ia64_core_through_a_link_to_the_program(prefix, folder):
    record = records("basic100")[0]
    files = [shutil.copy(path, folder) for path in (program_path("basic100"), core_path(record))]
    (folder / "link").symlink_to(prefix / "bin" / "jitscope")
    text = as_user([folder / "link", "gdb", "-nx", "-batch", *files, "-ex", r"echo ==\n", "-ex", "bt"])
    functions = [frame.function for frame in parse_backtrace(text.partition("==\n")[2])]
    assert functions == [frame["function"] for frame in record["threads"][0]["frames"]]


def test_packages_hold_what_an_installation_does(prefix, deb, tarball):
    def files(top):
        return {path.relative_to(top) for path in top.rglob("*") if "__pycache__" not in path.parts}

    assert files(deb) == files(tarball) == files(prefix)


def test_no_library_is_looked_for_in_the_build_tree(prefix):
    binaries = [prefix / "bin" / "jitscope", *prefix.glob("lib/**/*.so")]
    paths = re.findall(r"R(?:UN)?PATH\).*\[(.*)\]", run(["readelf", "--dynamic", *binaries]).stdout)
    assert set(paths) == {"$ORIGIN/.."}


def test_deb_names_its_version_and_libraries(packages):
    def field(name):
        return run(["dpkg-deb", "--field", *packages.glob("*.deb"), name]).stdout.strip()

    assert field("Version") == jitscope("--version").stdout.split()[1]
    assert all(name in field("Depends") for name in ("libdw", "libzydis", "libcapstone", "libjansson"))

"""Single-file, self-contained and composite programs, and a C program that hosts the runtime."""

import pytest

from deployments import HOSTED, assert_commands_work, assert_debugger_works, native_host, published
from harness import GDB, LLDB, Process, Runtime, jitscope
from harness.expectations import DEMO

NET10 = Runtime(10)
INLINED = [place for place in DEMO if place[0] != "Shop.Program.Checkout"]
SINGLE = ("self-contained", "single-file")
FORMS = [
    ("8.0.22", *SINGLE),
    ("9.0.20", *SINGLE),
    ("10.0.12", *SINGLE),
    ("10.0.12", *SINGLE, "compressed"),
    ("10.0.12", *SINGLE, "composite"),
    ("10.0.12", "single-file"),
    ("10.0.12", "self-contained"),
    ("10.0.12", "self-contained", "composite"),
    ("11.0.0", *SINGLE, "composite"),
]


def assert_works_live_and_dead(process, folder, places):
    assert_commands_work(["--pid", process.pid], folder, places)
    for debugger in (GDB, LLDB):
        assert_debugger_works(debugger, places=places, pid=process.pid)
    core = process.core("kernel")
    assert_commands_work(["--core", core], folder, places)
    for debugger in (GDB, LLDB):
        assert_debugger_works(debugger, places=places, core=core, exe=process.command[0])


@pytest.mark.parametrize("form", FORMS, ids="-".join)
def test_published(form, tmp_path):
    with Process([published(*form)], env={"DOTNET_ROOT": NET10.dotnet.parent}) as process:
        assert_works_live_and_dead(process, tmp_path, INLINED if "composite" in form else DEMO)


@pytest.mark.parametrize("traits", [(), ("compressed",)], ids=["plain", "compressed"])
def test_bundled_code_that_is_not_loaded_has_names(traits):
    with Process([published("10.0.12", *SINGLE, "composite", *traits)]) as process:
        said = jitscope("disasm", "--pid", process.pid, "System.Console.Beep")
    assert "[System.ConsolePal.Beep(int, int)]" in said.stdout and said.stderr == ""


def test_native_host(runtime, tmp_path):
    with Process(native_host(runtime)) as process:
        assert_works_live_and_dead(process, tmp_path, HOSTED)

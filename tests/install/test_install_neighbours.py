"""Working beside SOS, another JIT reader, other Python plugins and the user's own commands."""

import re

import pytest

from harness import CACHE, GDBS, LLDBS, NEWEST, PROGRAMS, compile_c, parse_backtrace, program, require
from harness.expectations import DEMO, assert_stack

either_first = pytest.mark.parametrize("order", [1, -1], ids=["loaded-last", "loaded-first"])


def sos_plugin():
    store = require(CACHE / "tools" / ".store" / "dotnet-dump")
    return max(store.glob("**/linux-x64/libsosplugin.so"))


@either_first
@pytest.mark.parametrize("debugger", LLDBS, ids=str)
def test_beside_sos(debugger, order, demo):
    loads = [f"plugin load {sos_plugin()}", debugger.load_plugin][::order]
    looks = ["bt", "clrstack", "jitscope gcinfo", "help gcinfo"]
    said = debugger.run(*loads, f"attach {demo.pid}", *looks, plugin=False, exe=NEWEST.dotnet)
    backtrace, clrstack, roots, gcinfo_help = said.outputs[3:]
    assert_stack(parse_backtrace(backtrace), DEMO)
    assert "Shop.Program.Checkout(Int32)" in clrstack
    assert "Shop.Ledger<int>.Post" in roots
    assert "jitscope" not in gcinfo_help


def run_gdb(debugger, theirs, order, *commands):
    """Runs Demo up to its stop, with jitscope and the command `theirs` before that."""
    loads = [theirs, debugger.load_plugin][::order]
    launch = NEWEST.command(program("Demo"))
    said = debugger.run(*loads, "break probe_stop", "run", *commands, launch=launch, plugin=False)
    assert not re.search("Traceback|Python Exception|Error while", said.text), said.text
    return said.outputs[3:]


@either_first
@pytest.mark.parametrize("debugger", GDBS, ids=str)
def test_beside_another_jit_reader(debugger, order):
    reader = compile_c(PROGRAMS / "other_reader.c", name="other_reader.so")
    _, backtrace, _ = run_gdb(debugger, f"jit-reader-load {reader}", order, "bt", "jit-reader-unload")
    assert_stack(parse_backtrace(backtrace), DEMO)


@either_first
@pytest.mark.parametrize("debugger", GDBS, ids=str)
def test_beside_another_python_plugin(debugger, order):
    commands = [
        "bt",
        "up 2",
        "print amount",
        "gcinfo",
        "jitscope gcinfo",
        "down 2",
        "next",
        "python report()",
    ]
    theirs = f"source {PROGRAMS / 'other_plugin.gdb'}"
    stop, backtrace, _, value, gcinfo, roots, _, step, report = run_gdb(debugger, theirs, order, *commands)
    assert_stack(parse_backtrace(backtrace), DEMO)
    assert [text.count("their stop hook") for text in (stop, step)] == [1, 1]
    assert step.count("their next hook") == 1
    assert "their gcinfo" in gcinfo
    assert "Shop." in roots
    assert "= 42" in value
    assert report.split() == ["filter", "printer", "stop", "unwinder"]

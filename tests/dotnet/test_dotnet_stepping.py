"""The callers are right at every instruction: the walk against a shadow call stack."""

import json

import pytest

from harness import JIT_AT_ONCE, OPTIMIZED, PROGRAMS, compile_c, program, run, tool
from harness.dotnet import EAGER_OSR
from harness.shadow import check_dotnet_steps, ran


def step_through(runtime, workload, *options, env=None, optimize=True):
    command = runtime.command(program("Stepping", optimize=optimize), workload)
    return check_dotnet_steps([*options, *command], env=env)


@pytest.mark.parametrize(
    ("optimize", "env"), [(False, {}), (True, {}), (True, JIT_AT_ONCE)], ids=["debug", "tier-0", "optimized"]
)
def test_prologs_epilogs_and_stubs(runtime, optimize, env):
    report = step_through(runtime, "calls", env=env, optimize=optimize)
    for method in ("TailCall", "ManyRegisters", "LargeFrame", "Stackalloc", "Conjured", "CalledBack", "Echo"):
        assert ran(report, method)
    assert report["steps"]["stub"] > 0


@pytest.mark.parametrize("env", [JIT_AT_ONCE, OPTIMIZED], ids=["precompiled", "optimized"])
def test_class_library(runtime, env):
    report = step_through(runtime, "library", env=env)
    assert report["steps"]["managed"] > 3000
    assert ran(report, r"\[ReadyToRun\]") == (env is JIT_AT_ONCE)


def test_throw_filter_finally_and_catch(runtime):
    report = step_through(runtime, "exceptions")
    assert ran(report, "Stepping.Exceptions")
    assert sum(report["steps"].values()) > 10_000


def test_null_reference(runtime):
    report = step_through(runtime, "fault")
    assert report["signals"] == 1


def test_on_stack_replacement(runtime):
    assert ran(step_through(runtime, "osr", env=EAGER_OSR), r"LongLoop \[.*OSR")


def test_tier_up(runtime):
    report = step_through(runtime, "tier-up")
    assert ran(report, r"Warming \[Tier-0\]")
    assert ran(report, r"Warming \[Tier-1\]")


def test_suspension_for_a_collection(runtime):
    report = step_through(runtime, "collections", "--no-registers")
    assert report["signals"] > 0
    assert report["diverted_returns"] > 0


def test_the_oracle_finds_a_wrong_table():
    liar = compile_c(PROGRAMS / "wrong_cfi.c", PROGRAMS / "probe.c")
    (failure,) = json.loads(run([tool("shadow_step"), liar]).stdout)["failures"]
    assert failure["place"].endswith(" unmarked_push")
    assert failure["count"] == 1

"""The callers are right at every instruction: the walk against a shadow call stack."""

import json
import re

import pytest

from harness import PROGRAMS, SCALE, compile_c, program, run, tool

JIT_AT_ONCE = {"DOTNET_TieredCompilation": 0}
# Makes a loop ask for on-stack replacement on its tenth turn.
EAGER_OSR = {"DOTNET_TC_OnStackReplacement_InitialCounter": 10, "DOTNET_OSR_HitLimit": 1}


def step_through(runtime, workload, *options, env=None, optimize=True):
    command = runtime.command(program("Stepping", optimize=optimize), workload)
    return check_each_step([*options, *command], f"{runtime} {workload}", env=env)


def check_each_step(arguments, title, **options):
    stepper = [tool("shadow_step"), "--over", "libclrjit.so", "--native-visits", SCALE**2 * 2]
    report = json.loads(run([*stepper, *arguments], timeout=900, **options).stdout)
    print(f"{title}: {report['steps']}, {report['in_transit']} in transit")
    assert report["status"] == 0
    failures = [
        "{count} x {problem} of {place} ({kind}): {example}; stopped at {innermost}".format(**failure)
        for failure in report["failures"]
        # To land in a C++ handler, libgcc overwrites its own return address. From then on it has no caller.
        if not failure["place"].endswith((" _Unwind_RaiseException", " _Unwind_Resume"))
    ]
    if failures:
        pytest.fail(
            "\n".join(sorted(failures, key=lambda failure: failure.partition(" x ")[2])), pytrace=False
        )
    assert report["in_transit"] < 100
    return report


def ran(report, pattern):
    return any(re.search(pattern, code) for code in report["code"])


@pytest.mark.parametrize(
    ("optimize", "env"), [(False, {}), (True, {}), (True, JIT_AT_ONCE)], ids=["debug", "tier-0", "optimized"]
)
def test_prologs_epilogs_and_stubs(runtime, optimize, env):
    report = step_through(runtime, "calls", env=env, optimize=optimize)
    for method in ("TailCall", "ManyRegisters", "LargeFrame", "Stackalloc", "Conjured", "CalledBack", "Echo"):
        assert ran(report, method)
    assert report["steps"]["stub"] > 0


@pytest.mark.parametrize(
    "env", [JIT_AT_ONCE, {**JIT_AT_ONCE, "DOTNET_ReadyToRun": 0}], ids=["precompiled", "optimized"]
)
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

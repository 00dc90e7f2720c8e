"""The callers are right at every instruction: the walk against a shadow call stack."""

import json

import pytest

from harness import SCALE, run, tool
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS


def step_through(mono, folder, *workload, stepper_options=(), options=()):
    command = mono.command(mono.program("Stepping"), *workload, options=options)
    stepper = [tool("shadow_step"), "--fold-local-calls", *stepper_options]
    report = json.loads(run([*stepper, *command], cwd=folder, timeout=180 * SCALE).stdout)
    print(f"{mono} {workload[0]}: {report['steps']}, {report['in_transit']} in transit")
    assert report["status"] == 0
    assert report["in_transit"] < 100 * SCALE
    return report


FEW_NATIVE_STEPS = ["--native-visits", 2 * SCALE**2]


def test_throw_filter_and_finally(mono, tmp_path):
    report = step_through(mono, tmp_path, "exceptions", SCALE)
    assert report["failures"] == []
    assert {"[trampoline] call_filter []", "[trampoline] restore_context []"} <= report["code"].keys()
    assert sum(report["steps"].values()) > 15_000 * SCALE


def test_null_reference_and_division_by_zero(mono, tmp_path):
    report = step_through(mono, tmp_path, "faults", stepper_options=FEW_NATIVE_STEPS)
    # Once the signal handler has rewritten its context, that holds the faked call and not the fault.
    assert [failure for failure in report["failures"] if not failure["place"].endswith("__restore_rt")] == []
    assert report["signals"] == 2


def test_first_calls_through_the_jit(mono, tmp_path):
    report = step_through(mono, tmp_path, "cold", stepper_options=["--over", mono.executable.name])
    assert report["failures"] == []
    assert {"[trampoline] lazy_call []", "Stepping.Counter.Count<T> [JIT]"} <= report["code"].keys()


@pytest.mark.parametrize("tier", ["AOT", "JIT"])
def test_the_csharp_compiler(tier, tmp_path):
    mono, source = DEBIAN_MONO, tmp_path / "Compiled.cs"
    source.write_text("#define WHOLE\n" * (SCALE > 1) + (MONO_PROGRAMS / source.name).read_text())
    report = step_through(
        mono,
        tmp_path,
        "mcs",
        mono.mcs,
        source,
        stepper_options=[] if SCALE > 1 else ["--over", mono.executable.name],
        options=["-O=-aot"] if tier == "JIT" else [],
    )
    assert report["failures"] == []
    assert sum(report["steps"].values()) > (100_000 if SCALE > 1 else 10_000)
    assert sum(name.startswith("Mono.CSharp") and name.endswith(f"[{tier}]") for name in report["code"]) > 50

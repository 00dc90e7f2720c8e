"""The callers are right at every instruction: the walk against a shadow call stack."""

import pytest

from harness import SCALE
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS
from harness.shadow import check_each_step


def step_through(mono, *workload, stepper_options=(), options=(), **checks):
    command = mono.command(mono.program("Stepping"), *workload, options=options)
    return check_each_step(["--fold-local-calls", *stepper_options, *command], **checks)


FEW_NATIVE_STEPS = ["--native-visits", 2 * SCALE**2]


def test_throw_filter_and_finally(mono):
    report = step_through(mono, "exceptions", SCALE)
    assert {"[trampoline] call_filter []", "[trampoline] restore_context []"} <= report["code"].keys()
    assert sum(report["steps"].values()) > 15_000 * SCALE


def test_null_reference_and_division_by_zero(mono):
    def is_rewritten_context(failure):
        """It then holds the call that the signal handler faked, and not the fault."""
        return failure["place"].endswith("__restore_rt")

    report = step_through(mono, "faults", stepper_options=FEW_NATIVE_STEPS, is_excused=is_rewritten_context)
    assert report["signals"] == 2


def test_first_calls_through_the_jit(mono):
    report = step_through(mono, "cold", stepper_options=["--over", mono.executable.name])
    assert {"[trampoline] lazy_call []", "Stepping.Counter.Count<T> [JIT]"} <= report["code"].keys()


@pytest.mark.parametrize("tier", ["AOT", "JIT"])
def test_the_csharp_compiler(tier, tmp_path):
    mono, source = DEBIAN_MONO, tmp_path / "Compiled.cs"
    source.write_text("#define WHOLE\n" * (SCALE > 1) + (MONO_PROGRAMS / source.name).read_text())
    report = step_through(
        mono,
        "mcs",
        mono.mcs,
        source,
        stepper_options=[] if SCALE > 1 else ["--over", mono.executable.name],
        options=["-O=-aot"] if tier == "JIT" else [],
    )
    assert sum(report["steps"].values()) > (100_000 if SCALE > 1 else 10_000)
    assert sum(name.startswith("Mono.CSharp") and name.endswith(f"[{tier}]") for name in report["code"]) > 50

"""The callers are right at every instruction of arm64 code: the walk against a shadow call stack."""

import pytest

from emulated import usually_on
from harness import JIT_AT_ONCE, program
from harness.arm64 import NEW_QEMU, emulator, published
from harness.dotnet import EAGER_OSR
from harness.shadow import check_dotnet_steps, ran

# qemu's stub loses its way if two threads stop at once, so none may compile in the background.
TIER_0 = {"DOTNET_TC_CallCounting": 0}


@pytest.fixture
def step_through(runtime, tmp_path):
    def check(workload, *options, env=None):
        command = emulator([published(program("Stepping")), workload], stub="stub", qemu=NEW_QEMU)
        # The first instruction of glibc's lazy binder has no usable CFI.
        settings = {**runtime.env, "QEMU_SET_ENV": "LD_BIND_NOW=1", "TMPDIR": tmp_path, **(env or {})}
        arguments = ["--qemu", "stub", *options, *command]
        return check_dotnet_steps(arguments, env=settings, cwd=tmp_path)

    return check


@usually_on(8, 11)
@pytest.mark.parametrize("env", [TIER_0, JIT_AT_ONCE], ids=["tier-0", "optimized"])
def test_prologs_epilogs_and_stubs(step_through, env):
    report = step_through("calls", env=env)
    for method in ("TailCall", "ManyRegisters", "LargeFrame", "Stackalloc", "Conjured", "CalledBack", "Echo"):
        assert ran(report, method)
    assert ran(report, r"\[precode of")
    assert ran(report, r"\[(dispatch|resolve) stub\]")


@usually_on(9)
def test_precompiled_code(step_through):
    report = step_through("library", env=JIT_AT_ONCE)
    assert report["steps"]["managed"] > 3000
    assert ran(report, r"\[ReadyToRun\]")


@usually_on(10)
def test_null_reference(step_through):
    assert step_through("fault", env=JIT_AT_ONCE)["signals"] == 1


@usually_on(10)
def test_on_stack_replacement(step_through):
    assert ran(step_through("osr", env={**TIER_0, **EAGER_OSR}), r"LongLoop \[.*OSR")

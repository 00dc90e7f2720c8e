"""Emulation is slow, so some tests run on every .NET version only when JITSCOPE_TEST_SCALE is above 1."""

import pytest

from harness import SCALE
from harness.arm64 import ARM64_RUNTIMES


def usually_on(*majors):
    chosen = [each for each in ARM64_RUNTIMES if SCALE > 1 or each.major in majors]
    return pytest.mark.parametrize("runtime", chosen, indirect=True, ids=str)

import sys
from pathlib import Path

import pytest

from harness.arm64 import ARM64_DEBUGGERS, ARM64_RUNTIMES
from harness.machine import Machine

sys.path.append(str(Path(__file__).parents[1] / "disasm"))


@pytest.fixture(scope="session", params=ARM64_RUNTIMES, ids=str)
def runtime(request):
    return request.param


@pytest.fixture(params=ARM64_DEBUGGERS, ids=str)
def debugger(request):
    return request.param


@pytest.fixture(scope="session")
def machine():
    with Machine() as booted:
        yield booted

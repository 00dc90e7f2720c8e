import pytest

from harness import MULTIARCH_DEBUGGERS
from harness.arm64 import ARM64_RUNTIMES
from harness.machine import Machine


@pytest.fixture(scope="session", params=ARM64_RUNTIMES, ids=str)
def runtime(request):
    return request.param


@pytest.fixture(params=MULTIARCH_DEBUGGERS, ids=str)
def debugger(request):
    return request.param


@pytest.fixture(scope="session")
def machine():
    with Machine() as booted:
        yield booted

import pytest

from harness import DEBUGGERS, RUNTIMES, SCALE
from harness.mono import DEBIAN_MONO
from shop import Shop


def _pairs():
    """Every runtime meets both kinds of debugger, and a larger scale tries every pair."""
    runtimes = [*RUNTIMES, DEBIAN_MONO]
    for row, runtime in enumerate(runtimes):
        for column, debugger in enumerate(DEBUGGERS):
            if SCALE > 1 or column // 2 == (row + 1) % 2:
                yield Shop(runtime, debugger)


@pytest.fixture(params=list(_pairs()), ids=str)
def shop(request):
    return request.param

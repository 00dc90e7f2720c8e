import pytest

from harness.mono import MONO_RELEASES


@pytest.fixture(scope="session", params=MONO_RELEASES, ids=str)
def mono(request):
    """Each release of Mono in turn, stripped and with SGen."""
    return request.param

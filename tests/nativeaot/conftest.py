import pytest

from aot_programs import COMPILERS


@pytest.fixture(scope="session", params=COMPILERS, ids=str)
def compiler(request):
    """Each release of the NativeAOT compiler in turn."""
    return request.param

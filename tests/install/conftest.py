import tempfile
from pathlib import Path

import pytest

from harness import BUILD, RUNTIMES, program, run


@pytest.fixture(scope="session")
def folder():
    """One that every user can read, unlike pytest's own."""
    with tempfile.TemporaryDirectory(prefix="jitscope-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def prefix(folder):
    """An installation with an awkward name, which was then moved to another."""
    run(["cmake", "--install", BUILD, "--prefix", folder / "première place"])
    return (folder / "première place").rename(folder / "my tööls")


@pytest.fixture(scope="module")
def demo():
    with RUNTIMES[-1].start(program("Demo")) as process:
        yield process

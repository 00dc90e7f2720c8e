import tempfile
from pathlib import Path

import pytest

from harness import BUILD, NEWEST, program, run


@pytest.fixture(scope="session")
def folder():
    """One that every user can read, unlike pytest's own."""
    with tempfile.TemporaryDirectory(prefix="jitscope-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def prefix(folder):
    """An installation with an awkward name, which was then moved to another."""
    # That is every file. Naming it spares the manifest of the user's own installation, which may be root's.
    run(["cmake", "--install", BUILD, "--component", "Unspecified", "--prefix", folder / "première place"])
    return (folder / "première place").rename(folder / "my tööls")


@pytest.fixture(scope="module")
def demo():
    with NEWEST.start(program("Demo")) as process:
        yield process

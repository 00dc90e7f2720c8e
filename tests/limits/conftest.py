import os
import shutil
import sys

import pytest

from harness import ROOT

sys.path += [str(ROOT / "tests" / area) for area in ("nativeaot", "reliability")]


@pytest.fixture
def file(tmp_path):
    """Writes a file, which zeros extend to `size` without taking room."""

    def write(contents, size=0, name="file"):
        (tmp_path / name).write_bytes(contents)
        os.truncate(tmp_path / name, max(size, len(contents)))
        return tmp_path / name

    yield write
    shutil.rmtree(tmp_path)

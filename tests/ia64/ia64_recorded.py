"""The cores in data/, and the stacks that were recorded while their programs ran."""

import atexit
import functools
import json
import lzma
import shutil
import tempfile
from pathlib import Path

from harness import run

DATA = Path(__file__).parent / "data"
PROGRAMS = sorted(path.name.partition(".")[0] for path in (DATA / "expected").iterdir())
PRESERVED_FRS = [*range(2, 6), *range(16, 32)]


def program_path(name):
    return DATA / "programs" / name


@functools.cache
def _unpacked():
    folder = tempfile.mkdtemp(prefix="ia64-cores-")
    atexit.register(shutil.rmtree, folder)
    run(["tar", "-xf", DATA / "cores.tar.xz", "-C", folder])
    return Path(folder)


def core_path(record):
    return _unpacked() / record["core"]


@functools.cache
def records(name):
    """One for each core of the program."""
    with lzma.open(DATA / "expected" / f"{name}.jsonl.xz", "rt") as lines:
        return [json.loads(line) for line in lines]


def registers(frame):
    """A recorded frame's registers, by the names that jitscope gives them."""
    return {
        **{f"r{number}": value for number, value in enumerate(frame["gr"], 4)},
        **{f"r{number}": value for number, value in enumerate(frame["stacked"], 32)},
        **{f"b{number}": value for number, value in enumerate(frame["br"], 1)},
        **{f"f{number}": value for number, value in zip(PRESERVED_FRS, frame["fr"])},
        **{name: frame[name] for name in ("bsp", "cfm", "pr", "unat", "lc", "ec", "fpsr")},
    }

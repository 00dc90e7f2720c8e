"""Measuring for the benchmarks in tests/bench."""

import re
import statistics
import sys
import tempfile
import time

from .cli import run


def median_seconds(*works, rounds=5):
    """The median wall time of each work, which is a command line or a function.

    They take turns, so that a change in the machine's load hits all alike. The first round is not counted.
    """
    samples = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, seconds in zip(works, samples):
            start = time.perf_counter()
            work() if callable(work) else run(work)
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds[1:]) for seconds in samples]


def instructions(command, *, inside=None, **options):
    """How many instructions a command runs, by callgrind: all, or those inside the named function.

    If the command ends by executing another program, that one is counted. Other options are those of `run`.
    """
    with tempfile.TemporaryDirectory() as folder:
        callgrind = [
            "valgrind",
            "--tool=callgrind",
            "--trace-children=yes",
            f"--callgrind-out-file={folder}/%p",
        ]
        if inside:
            callgrind.append(f"--toggle-collect={inside}")
        report = run([*callgrind, *command], **{"timeout": 1800, **options}).stderr
    count = int(re.findall(r"Collected : (\d+)", report)[-1])
    assert count, f"{inside} never ran"
    return count


def peak_megabytes(command, **options):
    """The largest resident set of a command, which includes the pages of mapped files that it touched."""
    kilobytes = run(["/usr/bin/time", "--format=%M", *command], **options).stderr.split()[-1]
    return int(kilobytes) / 1024


class Report:
    """Prints figures beside their targets. Leaving the `with` exits with status 1 if one was missed."""

    def __init__(self):
        self._missed = 0

    def __enter__(self):
        return self

    def __exit__(self, exception, *_):
        if self._missed and not exception:
            sys.exit(f"targets missed: {self._missed}")

    def figure(self, what, value, unit="", detail="", verdict=""):
        number = f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
        print(f"{what:<62} {number + unit:>12}  {verdict:<24} {detail}".rstrip())

    def at_least(self, what, value, target, unit="", detail=""):
        self._judge(what, value, unit, detail, value >= target, f">= {target:,}{unit}")

    def at_most(self, what, value, target, unit="", detail=""):
        self._judge(what, value, unit, detail, value <= target, f"<= {target:,}{unit}")

    def faster(self, what, ours, theirs, target):
        """Two times in seconds, of which ours should be `target` times shorter."""
        self.at_least(what, theirs / ours, target, "x", _times(ours, theirs))

    def slower(self, what, ours, theirs, limit):
        """Two times in seconds, of which ours may be up to `limit` times longer."""
        self.at_most(what, ours / theirs, limit, "x", _times(ours, theirs))

    def _judge(self, what, value, unit, detail, met, target):
        self._missed += not met
        self.figure(what, value, unit, detail, f"{'met' if met else 'MISSED'} ({target})")


def _times(ours, theirs):
    return f"{ours * 1000:,.1f} ms against {theirs * 1000:,.1f} ms"

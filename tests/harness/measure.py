"""Measuring for the benchmarks in tests/bench."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .cli import environment, run


def listing(command, mark, count, **options):
    """A work that fails unless it prints `mark`, in either case, `count` times: giving up is not speed."""

    def work():
        assert run(command, **options).stdout.lower().count(mark.lower()) >= count, command

    return work


def silent(command, status=0):
    """A work whose output is many megabytes, which Python would take longer to collect than it to write."""

    def work():
        done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment())
        assert done.returncode == status, command

    return work


def median_seconds(*works, rounds=3, warm_up=True):
    """The median wall time of each work, which is a command line or a function.

    They take turns, so that a change in the machine's load hits all alike. A round to warm up is not
    counted.
    """
    samples = [[] for _ in works]
    for _ in range(rounds + warm_up):
        for work, seconds in zip(works, samples):
            start = time.perf_counter()
            work() if callable(work) else run(work)
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds[warm_up:]) for seconds in samples]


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
    """Prints figures beside their targets. Leaving the `with` exits with status 1 if one was missed.

    If JITSCOPE_BENCH_PAGE names a Markdown file, the figures also replace what it has between the lines
    `<!-- bench AREA -->` and `<!-- end -->`, where AREA is the running script's name.
    """

    def __init__(self):
        self._missed = 0
        self._figures, self._tables = [], []

    def __enter__(self):
        return self

    def __exit__(self, exception, *_):
        if exception:
            return
        if page := os.environ.get("JITSCOPE_BENCH_PAGE"):
            self._write(Path(page), Path(sys.argv[0]).stem)
        if self._missed:
            sys.exit(f"targets missed: {self._missed}")

    def figure(self, what, value, unit="", detail="", verdict=""):
        number = (f"{value:,.0f}" if value >= 100 else f"{value:.2f}") + unit
        print(f"{what:<62} {number:>12}  {verdict:<24} {detail}".rstrip())
        self._figures.append([what.strip(), number, verdict.replace("MISSED", "**missed**"), detail])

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

    def table(self, heading, rows, misses):
        """Figures that the caller has judged, of which `misses` missed their targets."""
        self._missed += misses
        self._tables.append(_markdown(heading, rows))
        widths = [max(map(len, column)) for column in zip(heading, *rows)]
        for row in [heading, *rows]:
            print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())
        print()

    def _judge(self, what, value, unit, detail, met, target):
        self._missed += not met
        self.figure(what, value, unit, detail, f"{'met' if met else 'MISSED'} ({target})")

    def _write(self, page, area):
        figures = [_markdown(["work", "figure", "target", "from"], self._figures)] if self._figures else []
        start, end = f"<!-- bench {area} -->\n", "<!-- end -->\n"
        before, found, rest = page.read_text().partition(start)
        before += "" if found else f"\n## {area}\n\n"
        page.write_text(before + start + "\n".join(figures + self._tables) + end + rest.partition(end)[2])


def _markdown(heading, rows):
    lines = [f"| {' | '.join(row)} |\n" for row in [heading, *rows]]
    return "".join([lines[0], "|---" * len(heading) + "|\n", *lines[1:]])


def _times(ours, theirs):
    return f"{ours * 1000:,.1f} ms against {theirs * 1000:,.1f} ms"

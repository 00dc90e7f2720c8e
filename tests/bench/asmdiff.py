"""Snapshots and asmdiff on the C# compiler, against diff on the JIT's listings and against coredistools."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from harness import JITSCOPE, ROOT, RUNTIMES, run, tool
from harness.measure import Report, instructions, median_seconds, peak_megabytes

sys.path.append(str(ROOT / "tests" / "asmdiff"))
from compiler_runs import roslyn_command, snapshot  # noqa: E402

REPEATABLE = {"DOTNET_TieredCompilation": 0, "DOTNET_TieredPGO": 0, "DOTNET_ReadyToRun": 0}
OLD, NEW = RUNTIMES[0], RUNTIMES[-1]


def comparison(report, folder):
    snapshots, listings, larger = [], [], []
    for runtime in (OLD, NEW):
        snapshots.append(snapshot(folder / f"{runtime}.snap", roslyn_command(runtime)))
        listings.append(folder / f"{runtime}.txt")
        env = {"DOTNET_JitDisasm": "*", "DOTNET_JitDisasmDiffable": 1, "DOTNET_JitStdOutFile": listings[-1]}
        run(roslyn_command(runtime), env={**REPEATABLE, **env})
        larger.append(folder / f"{runtime}-larger.snap")
        run([tool("repeat_snapshot"), snapshots[-1], 10, larger[-1]])

    ours, ours_larger = [JITSCOPE, "asmdiff", *snapshots], [JITSCOPE, "asmdiff", *larger]
    theirs = ["sh", "-c", 'diff "$0" "$1" >/dev/null', *listings]
    works = [partial(run, command, status=1) for command in (ours, theirs, ours_larger)]
    seconds = median_seconds(*works, rounds=3)
    report.faster(f"asmdiff, {OLD} against {NEW}, against diff on listings", seconds[0], seconds[1], 20)
    report.at_most("asmdiff: peak memory", peak_megabytes(ours, status=1), 300, " MB")
    report.slower("asmdiff, ten times the methods, against once", seconds[2], seconds[0], 11)
    report.figure("asmdiff, ten times the methods: peak memory", peak_megabytes(ours_larger, status=1), " MB")
    return snapshots[-1]


def recording_processor_time(work, samples):
    def recorded():
        before = os.times()
        work()
        after = os.times()
        samples.append(
            after.children_user + after.children_system - before.children_user - before.children_system
        )

    return recorded


def capture(report, folder):
    for runtime in RUNTIMES:
        command = roslyn_command(runtime)
        works = [partial(snapshot, folder / "timed.snap", command), partial(run, command, env=REPEATABLE)]
        samples = [[], []]
        seconds = median_seconds(*map(recording_processor_time, works, samples), rounds=5)
        report.slower(f"snapshot of the compiler on {runtime}, against a plain run", *seconds, 1.1)
        report.figure("  in processor time", median(samples[0]) / median(samples[1]), "x")


def near_diff(report, first, folder):
    command = [tool("near_diff"), first, snapshot(folder / "second.snap", roslyn_command(NEW))]
    pairs = int(run(command).stdout.split()[-1])
    each = instructions(command, inside="permissive_pass*") / pairs
    report.at_most("NearDiffCodeBlocks: instructions a pair", each, 780, detail=f"{pairs:,} pairs")


def main():
    with Report() as report, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        near_diff(report, comparison(report, folder), folder)
        capture(report, folder)


if __name__ == "__main__":
    main()

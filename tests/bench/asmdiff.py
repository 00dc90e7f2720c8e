"""Snapshots and asmdiff on the C# compiler, against diff on the JIT's listings and against coredistools."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import JITSCOPE, NEWEST, ROOT, RUNTIMES, run, tool
from harness.measure import Report, instructions, median_seconds, peak_megabytes, silent

sys.path.append(str(ROOT / "tests" / "asmdiff"))
from compiler_runs import roslyn_command, snapshot  # noqa: E402

REPEATABLE = {"DOTNET_TieredCompilation": 0, "DOTNET_TieredPGO": 0, "DOTNET_ReadyToRun": 0}
OLD, NEW = RUNTIMES[0], NEWEST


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
    once, larger_seconds = median_seconds(silent(ours, status=1), silent(ours_larger, status=1))
    (theirs,) = median_seconds(silent(["diff", *listings], status=1), rounds=1, warm_up=False)
    report.faster(f"asmdiff, {OLD} against {NEW}, against diff on listings", once, theirs, 20)
    report.at_most("asmdiff: peak memory", peak_megabytes(ours, status=1), 300, " MB")
    report.slower("asmdiff, ten times the methods, against once", larger_seconds, once, 11)
    report.figure("asmdiff, ten times the methods: peak memory", peak_megabytes(ours_larger, status=1), " MB")
    return snapshots[-1]


def capture(report, folder):
    for runtime in RUNTIMES:
        command = roslyn_command(runtime)
        works = [partial(snapshot, folder / "timed.snap", command), partial(run, command, env=REPEATABLE)]
        seconds = median_seconds(*works, rounds=5, warm_up=False)
        report.slower(f"snapshot of the compiler on {runtime}, against a plain run", *seconds, 1.1)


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

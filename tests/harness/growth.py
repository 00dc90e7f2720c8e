"""Checking that time and memory grow no faster than the job, in the shell and in the debuggers."""

import re
import resource
from dataclasses import dataclass, replace

from .cli import run
from .places import JITSCOPE

FACTOR = 10
# Ten times the data no longer fits the processor's caches, and single runs vary.
TIME_LIMIT, MEMORY_LIMIT = 15, 10
# A shorter time is mostly noise.
LEAST_SECONDS = 0.02
# The job that is a debugger's own backtrace. GDB's has a term in the square of the depth, on C as well.
BACKTRACE, BACKTRACE_SLACK = "backtrace", 2

# getrusage would count the memory of the process that started the debugger.
_CLOCK = (
    "import time; print('clock', time.process_time(), "
    "open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


@dataclass(frozen=True)
class Cost:
    seconds: float  # of processor time
    megabytes: float  # the largest resident set so far


@dataclass(frozen=True)
class Job:
    """A command whose output must have `mark` at least `count` times, so that giving up is not fast."""

    name: str
    words: list
    mark: str = ""
    count: int = 1

    def check(self, output):
        found = output.count(self.mark)
        assert found >= self.count, f"{self.name}: {self.mark!r} {found} times\n{output[-2000:]}"


def _children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def shell_costs(jobs, target=(), env=None):
    """By name, the cost of running `jitscope` for each job."""
    costs = {}
    for job in jobs:
        before = _children_seconds()
        command, *arguments = job.words
        done = run(["/usr/bin/time", "-q", "--format=%M", JITSCOPE, command, *target, *arguments], env=env)
        costs[job.name] = Cost(_children_seconds() - before, int(done.stderr.split()[-1]) / 1024)
        job.check(done.stdout + done.stderr)
    return costs


def session_costs(debugger, jobs, **target):
    """By name, the cost of each job in one session, whose debugger must have Python. A job's words are the
    debugger's command. Opening the target counts as a job too."""
    commands = [f"{debugger.pick('python', 'script')} {_CLOCK}"]
    for job in jobs:
        commands += [" ".join(map(str, job.words)), commands[0]]
    said = debugger.run(*commands, timeout=900, **target)
    clocks = re.findall(r"(?m)^clock ([\d.]+) (\d+)$", said.text)
    assert len(clocks) == len(jobs) + 1, said.text[-2000:]
    for job, output in zip(jobs, said.outputs[1::2]):
        job.check(output)
    costs, before = {}, 0
    for name, (seconds, kilobytes) in zip(["open", *(job.name for job in jobs)], clocks):
        costs[name] = Cost(float(seconds) - before, int(kilobytes) / 1024)
        before = float(seconds)
    return costs


def heading(debugger):
    return f"{debugger.kind.upper()} {debugger.version}"


def inside(job):
    """A job for the shell, as it is typed in a debugger."""
    return replace(job, words=["jitscope", *job.words])


def growth_table(title, usual, large, time_limit=TIME_LIMIT, memory_limit=MEMORY_LIMIT):
    """`usual` and `large` map each interface to its costs by job. A job is a row, an interface a column.
    Gives the arguments of Report.table."""
    names = list(dict.fromkeys(name for costs in large.values() for name in costs))
    rows, misses = [], 0
    for name in names:
        cells = []
        for interface, costs in large.items():
            if name not in costs:
                cells.append("")
                continue
            before, after = usual[interface][name], costs[name]
            slack = BACKTRACE_SLACK if name == BACKTRACE and "GDB" in interface else 1
            is_met = (
                after.seconds <= slack * time_limit * max(before.seconds, LEAST_SECONDS)
                and after.megabytes <= memory_limit * before.megabytes
            )
            misses += not is_met
            cell = f"{before.seconds * 1000:,.0f} → {after.seconds * 1000:,.0f}"
            cells.append(cell if is_met else f"**{cell} MISSED**")
        rows.append([name, *cells])
    peaks = [
        [max(cost.megabytes for cost in size[each].values()) for size in (usual, large)] for each in large
    ]
    rows.append(["most memory, MB", *(f"{before:,.0f} → {after:,.0f}" for before, after in peaks)])
    return [f"{title}, ms", *large], rows, misses

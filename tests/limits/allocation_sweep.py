"""Runs a job again and again, with another of its allocations failing each time."""

import functools
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from harness import SCALE, compile_c
from harness.cli import TIMEOUT, environment

SHIM = Path(__file__).parent / "programs" / "failing_malloc.c"
NAMES_THE_CAUSE = re.compile(rb"[Oo]ut of memory|Cannot allocate memory|memory exhausted")
CAUGHT_CRASH = b"cannot go on"
FOR_EVER = 2**63


@functools.cache
def failing_malloc():
    return compile_c(SHIM, name="failing_malloc.so", flags=["-O1"])


@dataclass
class Job:
    command: list
    input: bytes = b""
    prepare: Callable = lambda: None  # before each run
    state: Callable = lambda: None  # after each run: what the job has done to files or processes
    env: dict = field(default_factory=dict)
    ignored: bytes = b"^$"  # a pattern for what differs from run to run
    preload: str = ""
    is_hosted: bool = False  # whether the core runs in another's program, which hides the libraries' failures

    def run(self, **settings):
        self.prepare()
        # Freed memory is overwritten, so that a use of it shows.
        preloaded = {"LD_PRELOAD": f"{failing_malloc()} {self.preload}", "MALLOC_PERTURB_": 165}
        env = environment({**preloaded, **self.env, **settings})
        command = [str(word) for word in self.command]
        done = subprocess.run(command, input=self.input, env=env, capture_output=True, timeout=TIMEOUT)
        output, messages = (re.sub(self.ignored, b"", text) for text in (done.stdout, done.stderr))
        return done.returncode, output, messages, self.state()


def spread(items, count):
    return items if len(items) <= count else [items[i * len(items) // count] for i in range(count)]


def choose(callers, budget):
    """The allocations to fail: the first from as many places as fit, then the last from each, then any."""
    last = {chain: number for number, chain in callers.items()}
    first = {chain: number for number, chain in reversed(callers.items())}
    chosen = set()
    for others in (first.values(), last.values(), callers):
        chosen |= set(spread(sorted(set(others) - chosen), budget - len(chosen)))
    return sorted(chosen)


def fault_in(result, sound, untouched, is_in_library):
    """A run must equal the sound one, or say that memory ran out and leave nothing half done."""
    status, output, messages, state = result
    if result == sound:
        return None
    if status < 0:
        return f"died of signal {-status}"
    if CAUGHT_CRASH in messages and not is_in_library:
        return "crashed, and not for a library's sake"
    if not NAMES_THE_CAUSE.search(messages):
        return f"ended with {status} and did not name the cause: {messages[-200:]}"
    if state not in (sound[-1], *untouched):
        return f"left {state!r:.200}"
    if status == 0 and output != sound[1]:
        return "ended with 0, though its output differs"
    return None


def sweep(job, folder, budget, status=0, untouched=(), statuses=None):
    """Fails each chosen allocation alone, and every fourth of them together with all that follow it."""
    log = folder / "allocations"
    sound = job.run(ALLOCATION_LOG=log)
    assert sound[0] == status, sound
    assert job.run() == sound, "the job does not repeat itself"
    every = enumerate(log.read_text().split(), 1)
    callers = {number: chain for number, chain in every if not (job.is_hosted and chain.endswith("!"))}
    numbers = choose(callers, budget * SCALE)
    ranges = [(number, number) for number in numbers] + [(number, FOR_EVER) for number in numbers[::4]]
    results = ((first, last, job.run(FAIL_FIRST=first, FAIL_LAST=last)) for first, last in ranges)
    faults, noticed = [], 0
    for first, last, result in results:
        noticed += result != sound
        if fault := fault_in(result, sound, untouched, callers[first].endswith("!")):
            faults.append(f"FAIL_FIRST={first} FAIL_LAST={last}: {fault}")
        elif statuses and result[0] not in statuses:
            faults.append(f"FAIL_FIRST={first} FAIL_LAST={last}: ended with {result[0]}")
    places = {callers[number] for number in numbers}
    print(f"{len(ranges)} runs: {len(numbers)} of {len(callers)} allocations,", end=" ")
    print(f"{len(places)} of {len(set(callers.values()))} places")
    assert not faults, "\n".join([" ".join(map(str, job.command)), *faults])
    assert noticed > len(ranges) // 4, "the failures do not reach the job"

"""Killing a command at a chosen system call, or making the call fail, with strace."""

import random
import re
import shutil
from collections import Counter

from harness import SCALE, Missing, run


def strace(*options):
    if not shutil.which("strace"):
        raise Missing("strace is missing: run scripts/setup")
    # LeakSanitizer needs ptrace for itself.
    return ["strace", "-qq", "-E", "LSAN_OPTIONS=detect_leaks=0", *options]


def injecting(call, fault, *options):
    """The words to put before a command."""
    return strace("-o", "/dev/null", "-e", f"inject={call}:{fault}", *options)


def killed_at(call, number):
    return injecting(call, f"signal=KILL:when={number}")


def moments(command, log, calls):
    """Runs the command, and gives (call, number) for the first, the last and some others of each of `calls`.

    A process acts on the world only through system calls, so these stand for the time between them too.
    """
    run([*strace("-o", log), *command])
    counts = Counter(re.findall(r"^(\w+)\(", log.read_text(), re.M))
    del counts["execve"]
    chance = random.Random(1)
    chosen = []
    for call in counts if SCALE > 1 else filter(counts.get, calls):
        numbers = range(1, counts[call] + 1)
        others = chance.sample(numbers, min(len(numbers), calls.get(call, 0) * SCALE))
        chosen += [(call, number) for number in sorted({1, counts[call], *others})]
    return chosen

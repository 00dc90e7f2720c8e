"""What the kernel says of a process that jitscope has looked at."""

from pathlib import Path


def statuses(process):
    return [path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/status")]


def is_left_running(process):
    """It has threads, and none of them is traced or stopped."""
    every = statuses(process)
    return bool(every) and all(
        "TracerPid:\t0\n" in each and "state:\tt" not in each.lower() for each in every
    )

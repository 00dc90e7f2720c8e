import struct

from damaged_runs import LIMITS
from harness import JITSCOPE, run

MIB, GIB = 1 << 20, 1 << 30


def capped(*arguments, status=2):
    """What the command says, within 1 GB and 10 s."""
    return run([*LIMITS, JITSCOPE, *arguments], status=status, merge=True).stdout


def patched(contents, offset, layout, *values):
    contents = bytearray(contents)
    struct.pack_into(layout, contents, offset, *values)
    return contents

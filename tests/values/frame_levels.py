"""Finding a method's frame, whose number depends on whether libc has inlined frames."""

import re

from harness import parse_backtrace


def selectors(debugger, patterns, **target):
    """For each pattern, the command that selects the innermost frame whose function it matches."""
    names = [frame.function or "" for frame in parse_backtrace(debugger.run("bt", **target)[0])]
    levels = (next(i for i, name in enumerate(names) if re.search(pattern, name)) for pattern in patterns)
    return [f"{debugger.pick('frame', 'frame select')} {level}" for level in levels]

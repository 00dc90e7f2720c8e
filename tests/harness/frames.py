"""Backtraces from GDB, LLDB and `jitscope stack`, in one form."""

import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Optional

from .cli import jitscope_json
from .places import PROGRAMS

_GDB_FRAME = re.compile(
    r"#\d+ +(?:(?P<pc>0x[0-9a-f]+) in )?(?:(?P<function>.*?) \(.*?\)|<signal handler called>)"
    r"(?: at (?P<file>.*):(?P<line>\d+)| from .*)?"
)
_LLDB_FRAME = re.compile(
    r"[ *]*frame #\d+: (?P<pc>0x[0-9a-f]+)(?: [^`]*?)?(?:`(?P<function>.*?)(?:\(.*\))?(?: \+ \d+)?"
    r"(?: at (?P<file>.*?):(?P<line>\d+)(?::\d+)?)?)?(?: \[\w+\])*"
)
_THREAD = re.compile(r"^(?:Thread \d+ .*:|[ *]*thread #\d+.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Frame:
    function: Optional[str]
    file: Optional[str]  # the base name, since LLDB prints no more
    line: Optional[int]
    pc: Optional[int] = None

    @classmethod
    def of(cls, fields):
        function, file, line, pc = (fields[name] for name in ("function", "file", "line", "pc"))
        nameless = not function or function == "??" or function.startswith("___lldb_unnamed_symbol")
        return cls(
            None if nameless else function,
            file and PureWindowsPath(file).name,
            line and int(line),
            pc and int(pc, 16),
        )

    @property
    def place(self):
        return self.function, self.file, self.line


def parse_backtrace(text):
    """The frames in the output of either debugger, innermost first."""
    matches = (_GDB_FRAME.fullmatch(line) or _LLDB_FRAME.fullmatch(line) for line in text.splitlines())
    return [Frame.of(match) for match in matches if match]


def parse_threads(text):
    """A list of frames for each thread in a backtrace of all threads."""
    return [parse_backtrace(part) for part in _THREAD.split(text)[1:]]


def stack_threads(*target, **options):
    """The threads of `jitscope stack --json`, by thread id."""
    return {thread["tid"]: thread for thread in jitscope_json("stack", *target, **options)["threads"]}


def frames_of(thread):
    """A thread of `jitscope stack --json` in the form of a debugger's backtrace."""
    return [Frame.of(frame) for frame in thread["frames"]]


def assert_all_complete(threads):
    """Each of `stack_threads` was walked to its first frame."""
    assert threads
    assert {tid: thread["end"] for tid, thread in threads.items() if thread["end"] != "outermost"} == {}


def without_type_arguments(function):
    """A bracket after a dot begins a name that the compiler made up, such as <Main>b__0."""
    kept, depth = "", 0
    for character in function:
        if depth or (character == "<" and kept[-1:].isalnum()):
            depth += {"<": 1, ">": -1}.get(character, 0)
        else:
            kept += character
    return kept


def source_line(path, mark):
    """The number of the line that has the comment "@MARK"."""
    lines = Path(path).read_text().splitlines()
    (number,) = (index for index, line in enumerate(lines, 1) if re.search(rf"@{mark}(?![\w-])", line))
    return number


def at(function, source, mark):
    """The place of a frame that stands on a marked line. A relative `source` is in tests/programs."""
    return function, Path(source).name, source_line(PROGRAMS / source, mark)

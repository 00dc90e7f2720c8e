"""Backtraces from GDB, LLDB and `jitscope stack`, in one form."""

import re
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Optional

from .cli import jitscope_json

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


def source_line(path, mark):
    """The number of the line that has the comment "@MARK"."""
    lines = Path(path).read_text().splitlines()
    (number,) = (index for index, line in enumerate(lines, 1) if re.search(rf"@{mark}(?![\w-])", line))
    return number

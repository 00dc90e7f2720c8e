"""A real program whose names, strings, paths and threads all hold quotes, line breaks, escapes and markup.

No compiler takes such names. So it is compiled with a stand-in of the same length, and the files are edited.
"""

import os
from pathlib import Path

from harness import compile_csharp
from harness.compilers import build_once
from harness.mono import Mono

# A path cannot hold a slash, nor one of .NET's a colon or a backslash.
# If a debugger runs a piece of it, that prints "ran42".
HOSTILE = "\x1b[2J\a\r\n'\"`printf ran%d 42`\n!printf ran%d 42\n\x9b\u202e| <b>%s%n&é"
_STAND_IN = "Q" * len(HOSTILE.encode())
SOURCE = Path(__file__).with_name("Hostile.cs")


def _edit(data):
    data = data.replace(_STAND_IN.encode(), HOSTILE.encode())
    return data.replace(_STAND_IN.encode("utf-16-le"), HOSTILE.ljust(len(_STAND_IN)).encode("utf-16-le"))


def hostile_program(runtime, changed=False):
    """Gives the assembly, which is in a hostile folder with its source, its symbols and libprobe.so."""

    def write_source(output):
        output.mkdir()
        for name in (_STAND_IN, HOSTILE):
            (output / f"Source{name}.cs").write_text(SOURCE.read_text().replace("MARK", _STAND_IN))

    source = build_once("sources", [SOURCE], [HOSTILE], write_source) / f"Source{_STAND_IN}.cs"
    flags = ["-define:CHANGED"] * changed
    if isinstance(runtime, Mono):
        plain = runtime.compile(source, flags=["-debug", *flags])
    else:
        plain = compile_csharp(source, optimize=False, flags=flags)

    def edit(output):
        (output / HOSTILE).mkdir(parents=True)
        for path in plain.parent.iterdir():
            (output / HOSTILE / os.fsdecode(_edit(os.fsencode(path.name)))).write_bytes(
                _edit(path.read_bytes())
            )

    return build_once("hostile", [plain], [HOSTILE], edit) / HOSTILE / f"Source{HOSTILE}{plain.suffix}"

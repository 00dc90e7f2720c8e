"""What the core writes. It is held until the core returns, since GDB's pager can raise an exception."""

from __future__ import annotations

import ctypes

import gdb

from . import native

_pending: list[tuple[bool, str]] = []


def _collect(_context: int, is_message: bool, text: int, size: int) -> None:
    _pending.append((is_message, ctypes.string_at(text, size).decode(errors="replace")))


write = native.Write(_collect)


def _printable(text: str) -> str:
    # In the C locale GDB cannot print what is not ASCII.
    charset = gdb.host_charset()
    return text.encode(charset, "backslashreplace").decode(charset)


def flush(has_failed: bool = False) -> None:
    """Prints what is pending. After a failure, the last message is raised as the command's error."""
    if not (_pending or has_failed):
        return
    pieces = [(is_message, _printable(text)) for is_message, text in _pending]
    _pending.clear()
    failure = pieces.pop()[1] if has_failed and pieces and pieces[-1][0] else "jitscope failed"
    for is_message, text in pieces:
        gdb.write(text, gdb.STDERR if is_message else gdb.STDOUT)
    if has_failed:
        raise gdb.GdbError(failure.rstrip("\n"))

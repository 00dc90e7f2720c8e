"""GDB prints a thread's name as the program set it, which in a managed program can be any text."""

from __future__ import annotations

from collections.abc import Iterable

import gdb


def escape(threads: Iterable[gdb.InferiorThread | None]) -> None:
    """Renames those whose names could act on a terminal."""
    for thread in (each for each in threads if each is not None):
        try:
            name = thread.name or ""
        except UnicodeDecodeError as failure:
            name = failure.object.decode(errors="backslashreplace")
        if not name.isprintable():
            thread.name = name.encode("unicode_escape").decode()

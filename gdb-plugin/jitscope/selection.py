"""Working behind the user's back: quietly, and keeping their thread and frame."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import gdb


def quietly(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def is_stopped(thread: gdb.InferiorThread | None) -> bool:
    return thread is not None and thread.is_valid() and bool(thread.is_stopped())


@contextlib.contextmanager
def keeping_selection(is_needed: bool = True) -> Iterator[None]:
    """Changing symbols or threads makes GDB select frame 0."""
    thread = gdb.selected_thread()
    level = 0
    with contextlib.suppress(gdb.error):
        level = gdb.selected_frame().level() if is_needed and is_stopped(thread) else 0
    try:
        yield
    finally:
        if thread is not None and thread.is_valid() and gdb.selected_thread() != thread:
            thread.switch()
        if level:
            with contextlib.suppress(gdb.error):
                quietly(f"select-frame level {level}")

"""Passes a command to the core."""

from __future__ import annotations

import contextlib
import os
import re

import gdb

from . import console, inferiors, native, process
from .native import library


def _selection(from_tty: bool) -> native.DebuggerState:
    wants_colour = from_tty and gdb.parameter("style enabled") and not os.environ.get("NO_COLOR")
    state = native.DebuggerState(colour=bool(wants_colour) and os.isatty(1))
    with contextlib.suppress(gdb.error):
        frame = gdb.selected_frame()
        thread = gdb.selected_thread()
        state.tid = thread.ptid[1] or thread.ptid[0]
        state.pc = frame.pc()
        while (newer := frame.newer()) is not None:
            state.level += newer.type() not in (gdb.INLINE_FRAME, gdb.TAILCALL_FRAME)
            frame = newer
        state.sp = int(gdb.selected_frame().read_register("sp"))
    return state


def run(line: str, from_tty: bool) -> None:
    thread = gdb.selected_thread()
    is_served = "JITSCOPE_SERVED_CORE" in os.environ
    current = inferiors.selected() if thread is not None and thread.is_stopped() and not is_served else None
    if current:
        current.sync()
    host = (
        current.host if current else native.Host(write=console.write, add_breakpoint=process.add_breakpoint)
    )
    handle = current.handle if current else None
    status = library.js_debugger_command(host, handle, _selection(from_tty), os.fsencode(line))
    console.flush(has_failed=status == native.EXIT_ERROR)


def complete(help_text: str, line: str, word: str) -> list[str] | int:
    """`word` is the end of the line, from GDB's last word break, which may be a hyphen."""
    last = line.rpartition(" ")[2]
    if last.startswith("-"):
        options = re.findall(r"(?m)^ +(?:-\w, )?(--\S+)", help_text)
        return [option[len(last) - len(word) :] for option in options if option.startswith(last)]
    takes_files = re.search(r"(?m)^jitscope \w+ (A B|FILE|-o FILE)", help_text)
    return int(gdb.COMPLETE_FILENAME if takes_files else gdb.COMPLETE_SYMBOL)

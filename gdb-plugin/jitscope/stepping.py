"""Lets the core prepare for GDB's stepping commands."""

from __future__ import annotations

import gdb

from . import inferiors, native, process
from .native import library

KINDS = {
    "step": native.STEP_INTO,
    "next": native.STEP_OVER,
    "nexti": native.STEP_TO,
    "until": native.STEP_TO,
    "advance": native.STEP_TO,
    "finish": native.STEP_OUT,
}


def will_step(command: str) -> None:
    current = inferiors.live()
    if not current:
        return
    kind = KINDS[command]
    try:
        sp = int(gdb.selected_frame().read_register("sp")) if kind == native.STEP_OUT else 0
    except gdb.error:
        return  # the command itself will say why
    current.step_passage = current.call(library.js_inferior_will_step, current.tid(), sp, kind)


def _run_to_trap(current: process.Process) -> None:
    """No hook-stop runs within another, so this time the trap is still there for GDB to report by number."""
    current.traps.is_silent, current.traps.has_stopped = True, False
    try:
        gdb.execute("continue")
    finally:
        current.traps.is_silent = False
    if current.traps.has_stopped:
        gdb.execute("frame")


def has_ended(current: process.Process) -> bool:
    """GDB ends a step that returns into code without lines. Going on from there reaches one of the traps."""
    passage, current.step_passage = current.step_passage, None
    if passage and gdb.newest_frame().pc() == passage:
        _run_to_trap(current)
        return False
    return passage is not None

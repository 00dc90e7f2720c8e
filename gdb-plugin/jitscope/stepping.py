"""Lets the core prepare for GDB's stepping commands."""

from __future__ import annotations

import contextlib

import gdb

from . import console, inferiors, native, process
from .native import library

KINDS = {
    "step": native.STEP_INTO,
    "next": native.STEP_OVER,
    "nexti": native.STEP_OVER,
    "until": native.STEP_OVER,
    "advance": native.STEP_OVER,
    "finish": native.STEP_OUT,
}


def will_step(command: str) -> None:
    current = inferiors.live()
    if not current:
        return
    kind = KINDS[command]
    with contextlib.suppress(gdb.error), current.working():
        sp = int(gdb.selected_frame().read_register("sp")) if kind == native.STEP_OUT else 0
        wrapper = library.js_inferior_will_step(current.handle, current.tid(), sp, kind)
        current.step = process.Step(wrapper if command in ("step", "next") else 0)
    console.flush()


def pass_wrapper(step: process.Step) -> None:
    """GDB ends a step that returns into code without lines."""
    if step.wrapper and gdb.newest_frame().pc() == step.wrapper:
        gdb.execute("next")

"""Carries out the core's decisions on breakpoints, steps and faults."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re

import gdb

from . import console, inferiors, native, process
from .native import library

HOOKS = {
    "step": f"control.will_step({native.STEP_INTO})",
    "next": f"control.will_step({native.STEP_OVER})",
    "nexti": f"control.will_step({native.STEP_OVER})",
    "until": f"control.will_step({native.STEP_OVER})",
    "advance": f"control.will_step({native.STEP_OVER})",
    "finish": f"control.will_step({native.STEP_OUT})",
    "detach": "control.will_detach()",
}
_FAULTS = ("SIGSEGV", "SIGFPE")
_catchpoints: list[gdb.Breakpoint] = []


def _live_process() -> process.Process | None:
    current = inferiors.known(gdb.selected_inferior())
    return current if current and current.handle and not current.is_core else None


def _user_breakpoints() -> list[gdb.Breakpoint]:
    return [each for each in gdb.breakpoints() if each.visible and each.location]


def reject_misplaced(current: process.Process) -> None:
    """GDB moves a breakpoint to the next line that has code, even in another method."""
    for breakpoint in _user_breakpoints():
        for place in breakpoint.locations:
            location = os.fsencode(breakpoint.location)
            if place.enabled and not library.js_inferior_accepts_breakpoint(
                current.handle, location, place.address
            ):
                place.enabled = False


def update_breakpoints() -> None:
    current = _live_process()
    if not current or current.is_busy:
        return
    breakpoints = [each for each in _user_breakpoints() if each.is_valid()]
    locations = [os.fsencode(each.location) for each in breakpoints]
    locations += [b"*%#x" % place.address for each in breakpoints for place in each.locations]
    if locations or current.has_breakpoints:
        current.has_breakpoints = bool(locations)
        with current.working():
            array = (ctypes.c_char_p * len(locations))(*locations)
            library.js_inferior_set_breakpoints(current.handle, current.tid(), array, len(locations))
        console.flush()


def will_step(kind: int) -> None:
    current = _live_process()
    if not current:
        return
    with contextlib.suppress(gdb.error), current.working():
        sp = int(gdb.selected_frame().read_register("sp"))
        library.js_inferior_will_step(current.handle, current.tid(), sp, kind, current.read_register, None)
    console.flush()


def will_detach() -> None:
    current = _live_process()
    if current and current.tid():
        with current.working():
            library.js_inferior_will_detach(current.handle, current.tid())
        console.flush()


class _StopsAtFault(gdb.Function):  # type: ignore[misc]
    """Whether the signal at hand is one to stop at, rather than a fault that a managed runtime handles."""

    def invoke(self) -> bool:
        signal = gdb.parse_and_eval("$_siginfo")
        number = int(signal["si_signo"])
        setting = re.search(
            r"(Yes|No)\s+\w+\s+(Yes|No)", gdb.execute(f"info signals {number}", to_string=True)
        )
        stops, passes = (answer == "Yes" for answer in setting.groups()) if setting else (True, False)
        current = _live_process()
        if not (stops and passes and current and int(signal["si_code"]) > 0):
            return stops
        return not library.js_inferior_passes_fault(
            current.handle, current.tid(), number, current.read_register, None
        )


def catch_faults() -> None:
    """Only a catchpoint lets a condition decide about a signal. The user may disable it."""
    if not _live_process() or any(each.is_valid() for each in _catchpoints):
        return
    gdb.execute(f"catch signal {' '.join(_FAULTS)}", to_string=True)
    _catchpoints[:] = [max(gdb.breakpoints(), key=lambda each: int(each.number))]
    _catchpoints[0].condition = "$_jitscope_stops_at_fault()"


def _on_breakpoint(breakpoint: gdb.Breakpoint) -> None:
    if breakpoint.visible and breakpoint.location:
        was_pending = breakpoint.pending
        update_breakpoints()
        if was_pending and not breakpoint.pending:
            count = sum(place.enabled for place in breakpoint.locations)
            gdb.write(f"Breakpoint {breakpoint.number} is now set in managed code ({count} so far).\n")


def start() -> None:
    _StopsAtFault("_jitscope_stops_at_fault")
    # No managed code exists before the program runs, so its breakpoints are always pending at first.
    if gdb.parameter("breakpoint pending") is None:
        gdb.execute("set breakpoint pending on")
    process.after_loading.append(reject_misplaced)
    gdb.events.breakpoint_created.connect(_on_breakpoint)
    gdb.events.gdb_exiting.connect(
        lambda _event: will_detach() if gdb.selected_inferior().was_attached else None
    )

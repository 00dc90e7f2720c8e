"""Tells the core of the user's breakpoints, and has it undo its changes on detaching."""

from __future__ import annotations

import ctypes
import os
import signal

import gdb

from . import faults, inferiors, process, symbol_files
from .native import library
from .selection import quietly


def _user_breakpoints() -> list[gdb.Breakpoint]:
    return [each for each in gdb.breakpoints() if each.is_valid() and each.visible and each.location]


def _reject_misplaced(current: process.Process) -> None:
    """GDB moves a breakpoint to the next line that has code, even in another method."""
    for breakpoint in _user_breakpoints():
        for place in breakpoint.locations:
            location = os.fsencode(breakpoint.location)
            if place.enabled and not library.js_inferior_accepts_breakpoint(
                current.handle, location, place.address
            ):
                place.enabled = False


def update() -> None:
    current = inferiors.live()
    if not current or current.is_busy:
        return
    current.knows_breakpoints = True
    breakpoints = _user_breakpoints()
    locations = [os.fsencode(each.location) for each in breakpoints]
    locations += [b"*%#x" % place.address for each in breakpoints for place in each.locations]
    if locations or current.has_breakpoints:
        current.has_breakpoints = bool(locations)
        array = (ctypes.c_char_p * len(locations))(*locations)
        current.call(library.js_inferior_set_breakpoints, current.tid(), array, len(locations))


def will_detach() -> None:
    current = inferiors.live()
    if current and current.tid():
        current.call(library.js_inferior_will_detach, current.tid())
        if current.access.has_called:
            faults.hold_back_until_detached()


def _on_change(breakpoint: gdb.Breakpoint) -> None:
    if breakpoint.visible:
        for each in inferiors.all_known():
            each.knows_breakpoints = False


def _pause(current: process.Process) -> None:
    """Only a stopped thread can make pages writable. A step that is under way will soon stop by itself."""
    if not current.is_pausing and current.step_passage is None and faults.stays_with_gdb("SIGINT"):
        current.is_pausing = True
        quietly("interrupt")


def end_pause(current: process.Process) -> None:
    """Resuming from hook-stop keeps GDB from announcing the stop."""
    symbol_files.bind_again()
    cause = gdb.parse_and_eval("$_siginfo")
    if int(cause["si_code"]) <= 0 and int(cause["si_signo"]) in (signal.SIGINT, signal.SIGSTOP):
        current.is_pausing = False
        quietly("continue &")


def _on_created(breakpoint: gdb.Breakpoint) -> None:
    if not (breakpoint.visible and breakpoint.location):
        return
    _on_change(breakpoint)
    current, thread = inferiors.live(), gdb.selected_thread()
    if current and thread is not None and thread.is_running():
        if library.js_breakpoint_is_managed(os.fsencode(breakpoint.location)):
            _pause(current)
        return
    was_pending = breakpoint.pending
    update()
    if was_pending and not breakpoint.pending:
        count = sum(place.enabled for place in breakpoint.locations)
        gdb.write(f"Breakpoint {breakpoint.number} is now set in managed code ({count} so far).\n")


def start() -> None:
    # No managed code exists before the program runs, so its breakpoints are always pending at first.
    if gdb.parameter("breakpoint pending") is None:
        gdb.execute("set breakpoint pending on")
    process.after_loading.append(_reject_misplaced)
    gdb.events.breakpoint_created.connect(_on_created)
    gdb.events.breakpoint_modified.connect(_on_change)
    gdb.events.breakpoint_deleted.connect(_on_change)
    gdb.events.gdb_exiting.connect(
        lambda _event: will_detach() if gdb.selected_inferior().was_attached else None
    )

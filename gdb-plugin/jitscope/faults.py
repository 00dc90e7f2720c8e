"""Lets a fault in managed code go to the runtime, and the runtime's own signals too."""

from __future__ import annotations

import itertools
import re
import signal

import gdb

from . import inferiors
from .native import library
from .selection import quietly

_FAULTS = ("SIGSEGV", "SIGFPE")
_catchpoints: list[gdb.Breakpoint] = []


def _handling(name: str) -> list[bool]:
    """Whether GDB stops at the signal, prints it and passes it."""
    return [answer == "Yes" for answer in re.findall(r"\b(Yes|No)\b", quietly(f"info signals {name}"))[:3]]


def stays_with_gdb(name: str) -> bool:
    stops, _, passes = _handling(name)
    return stops and not passes


def _signal_at_hand() -> tuple[int, bool]:
    """Its number, and whether an instruction caused it."""
    try:
        fault = gdb.parse_and_eval("$_siginfo")
        return int(fault["si_signo"]), int(fault["si_code"]) > 0
    except gdb.error:  # qemu's stub does not say
        return signal.SIGSEGV.value, True


class _StopsAtFault(gdb.Function):  # type: ignore[misc]
    """Whether the signal at hand is one to stop at, rather than a fault that a managed runtime handles."""

    def invoke(self) -> bool:
        number, is_from_cpu = _signal_at_hand()
        stops, _, passes = _handling(str(number))
        current = inferiors.live()
        if not (stops and passes and current and is_from_cpu):
            return stops
        return not library.js_inferior_passes_fault(current.handle, current.tid(), number)


def catch() -> None:
    """Only a catchpoint lets a condition decide about a signal. The user may disable it."""
    if (_catchpoints and _catchpoints[0].is_valid()) or not inferiors.live():
        return
    quietly(f"catch signal {' '.join(_FAULTS)}")
    _catchpoints[:] = [max(gdb.breakpoints(), key=lambda each: int(each.number))]
    _catchpoints[0].condition = "$_jitscope_stops_at_fault()"


def hold_back_until_detached() -> None:
    """A call that GDB makes ends in SIGSEGV, which gdbserver delivers on detaching. A real one recurs."""

    def restore(_event: gdb.ExitedEvent) -> None:
        gdb.events.exited.disconnect(restore)
        quietly("handle SIGSEGV pass")

    if _handling("SIGSEGV")[2]:
        quietly("handle SIGSEGV nopass")
        gdb.events.exited.connect(restore)


def pass_private_signals(export: str) -> None:
    numbers = library.js_runtime_private_signals(export.encode())
    for number in itertools.takewhile(bool, (numbers[index] for index in itertools.count())):
        name = signal.Signals(number).name if number <= signal.SIGSYS else f"SIG{number}"
        if all(_handling(name)):
            quietly(f"handle {name} nostop noprint pass")


def start() -> None:
    _StopsAtFault("_jitscope_stops_at_fault")
    gdb.events.cont.connect(lambda _event: catch())

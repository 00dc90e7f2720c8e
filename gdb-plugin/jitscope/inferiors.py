"""The process of each of GDB's inferiors, kept in step with GDB's events."""

from __future__ import annotations

import ctypes

import gdb

from . import native
from .native import library
from .process import Process, identity

_processes: dict[int, Process] = {}
_retired: list[Process] = []


def known(inferior: gdb.Inferior) -> Process | None:
    return _processes.get(inferior.num)


def all_known() -> list[Process]:
    return list(_processes.values())


def live() -> Process | None:
    """The selected inferior's process, if that is known and is not a core."""
    current = known(gdb.selected_inferior())
    return current if current and current.handle and not current.is_core else None


def _serve_reader() -> None:
    # The reader is not told whose frame it has. With several inferiors it must ask, which is slower.
    if len(gdb.inferiors()) > 1:
        library.js_gdb_serve(None, _choose)
    else:
        only = known(gdb.selected_inferior())
        library.js_gdb_serve(only.reader_view if only else None, native.Choose(0))


def _choose_view() -> int | None:
    process = known(gdb.selected_inferior())
    return ctypes.addressof(process.reader_view) if process else None


_choose = native.Choose(_choose_view)


def retire(inferior: gdb.Inferior) -> None:
    """Stops serving the process, but leaves its symbol files for `close_retired`."""
    if inferior.num in _processes:
        _retired.append(_processes.pop(inferior.num))
    _serve_reader()


def close_retired() -> None:
    while _retired:
        _retired.pop().close()


def forget(inferior: gdb.Inferior) -> None:
    retire(inferior)
    close_retired()


def selected() -> Process | None:
    """The selected inferior's process, if it has one."""
    inferior = gdb.selected_inferior()
    process, current = known(inferior), identity(inferior)
    if process and process.identity != current:
        forget(inferior)
        process = None
    if current and not process:
        process = _processes[inferior.num] = Process()
        _serve_reader()
    return process


gdb.events.new_inferior.connect(lambda _event: _serve_reader())
gdb.events.exited.connect(lambda event: forget(event.inferior))


def _on_resume(_event: gdb.Event) -> None:
    for process in _processes.values():
        process.resumed()


def _on_write(_event: gdb.Event) -> None:
    for process in _processes.values():
        process.changed()


gdb.events.cont.connect(_on_resume)
gdb.events.memory_changed.connect(_on_write)
gdb.events.register_changed.connect(_on_write)

"""Keeps GDB's symbols in step with a program that has a managed runtime.

Libraries are loaded while the program runs, and a command that fails then makes GDB stop waiting for it. So
`activate` runs only commands that cannot fail.
"""

from __future__ import annotations

import contextlib
import functools
import os

import gdb

from . import (
    breakpoints,
    faults,
    hooks,
    inferiors,
    native,
    printers,
    stepping,
    symbol_files,
    thread_names,
)

_HOOKS = {
    "stop": "managed.will_show_stop()",
    "detach": "breakpoints.will_detach()",
    **{command: f"stepping.will_step('{command}')" for command in stepping.KINDS},
}
_managed_programs: set[gdb.Progspace] = set()


@functools.cache
def _load_reader() -> None:
    # GDB takes one reader. Beside another, it unwinds by the CFI in our symbol files.
    with contextlib.suppress(gdb.error):
        gdb.execute(f"jit-reader-load {native.READER_PATH}", to_string=True)


def sync(has_selection: bool = True) -> None:
    inferiors.close_retired()
    thread = gdb.selected_thread()
    if gdb.current_progspace() not in _managed_programs or (thread is not None and thread.is_running()):
        return
    current = inferiors.selected()
    if current:
        _load_reader()
        current.sync(has_selection)
        if not current.knows_breakpoints:
            breakpoints.update()


def will_show_stop() -> None:
    current = inferiors.live()
    if current:
        current.has_ended_step = stepping.has_ended(current)
    sync()
    if current and not current.has_ended_step:
        thread_names.escape([gdb.selected_thread()])
    if current and current.is_pausing:
        breakpoints.end_pause(current)


def _drop_superseded_setting(export: str) -> None:
    """The runtime's own script may set it later, with no event. A user who wants it exports it to GDB."""
    name = native.library.js_runtime_superseded_setting(export.encode())
    if name and name not in os.environb:
        hooks.install(dict.fromkeys(("run", "start", "starti"), f"managed.unset('{name.decode()}')"))


def unset(name: str) -> None:
    gdb.execute(f"unset environment {name}")


def _is_core(inferior: gdb.Inferior) -> bool:
    return inferior.connection is not None and bool(inferior.connection.type == "core")


def _on_new_objfile(event: gdb.NewObjFileEvent) -> None:
    inferior = gdb.selected_inferior()
    if event.new_objfile.filename == inferior.progspace.filename:
        # It called exec, or the user chose another program. Removing a file now would make GDB insert
        # breakpoints before it has relocated the program.
        inferiors.retire(inferior)
        return
    if event.new_objfile.owner is None:
        inferiors.close_retired()
    if _is_core(inferior):
        # A core has no stop, and its first frame is printed as soon as its libraries are loaded.
        sync(has_selection=False)
    elif not inferiors.known(inferior):
        _watch_running()


def _watch_running() -> None:
    current = inferiors.selected() if gdb.current_progspace() in _managed_programs else None
    if current and not current.is_busy:
        current.resumed()
        current.changed()
        breakpoints.update()
        # Attaching loads libraries too, but then the user's first breakpoint should still be number 1.
        if not gdb.selected_inferior().was_attached:
            faults.catch()


def _on_stop(_event: gdb.StopEvent) -> None:
    current = inferiors.live()
    if current and current.has_ended_step:
        current.has_ended_step = False
        return
    # The user may have replaced a hook.
    sync()
    hooks.install(_HOOKS)
    if gdb.current_progspace() in _managed_programs:
        thread_names.escape(gdb.selected_inferior().threads())


def _start() -> None:
    hooks.install(_HOOKS)
    gdb.events.new_objfile.connect(_on_new_objfile)
    breakpoints.start()
    faults.start()
    printers.register()
    gdb.events.stop.connect(_on_stop)
    gdb.events.before_prompt.connect(sync)


def activate(export: str, is_loading: bool) -> None:
    """GDB is loading a file that exports this symbol, or had it before it had jitscope."""
    if not _managed_programs:
        _start()
    _managed_programs.add(gdb.current_progspace())
    _drop_superseded_setting(export)
    faults.pass_private_signals(export)
    symbol_files.anchor()
    if not is_loading or _is_core(gdb.selected_inferior()):
        sync(has_selection=not is_loading)
    else:
        _watch_running()

"""One of GDB's inferiors, as the core's host."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Callable

import gdb

from . import console, native
from .access import Access
from .native import library
from .selection import quietly
from .symbol_files import SymbolFiles
from .traps import Traps

_DEFAULT_CACHE_LINE, _REMOTE_CACHE_LINE = 64, 1024
_REMOTE_PREFIX = "target:"


def _core_path() -> str | None:
    match = re.search(r"Local core dump file:\n\s*`(.*)',\s+file type", quietly("info target"))
    return match[1] if match else None


def _local_path(path: str | None) -> bytes | None:
    return os.fsencode(path) if path and not path.startswith(_REMOTE_PREFIX) else None


def _add_breakpoint(_context: int, name: bytes) -> bool:
    try:
        gdb.execute(f"with breakpoint pending on -- break {name.decode()}")
    except gdb.error:
        return False
    return True


add_breakpoint = native.AddBreakpoint(_add_breakpoint)
# Called with the process, whenever GDB has been given more symbols.
after_loading: list[Callable[[Process], None]] = []


def _widen_stack_cache() -> None:
    """Each line of GDB's cache is a round trip, and by default holds less than one managed frame."""
    if gdb.parameter("dcache line-size") == _DEFAULT_CACHE_LINE:
        quietly(f"set dcache line-size {_REMOTE_CACHE_LINE}")


def identity(inferior: gdb.Inferior) -> tuple[int, int] | None:
    """Tells one process or core from the next. None while the inferior has neither."""
    connection = inferior.connection
    return (connection.num, inferior.pid) if connection is not None and inferior.pid else None


class Process:
    """Create it, and call its methods, while its inferior is selected."""

    def __init__(self) -> None:
        self._inferior = gdb.selected_inferior()
        self.identity = identity(self._inferior)
        self.is_core = self._inferior.connection.type == "core"
        self._is_local = self._inferior.connection.type == "native"
        self._is_non_stop = bool(gdb.parameter("non-stop"))  # which cannot change while there is a process
        self.access = access = Access(self._inferior)
        self._files = SymbolFiles()
        self._read_through_gdb = native.Read(access.read)
        self.traps = Traps(self._on_trap)
        self.is_busy = False
        self.has_breakpoints = self.knows_breakpoints = False
        self.step_passage: int | None = None  # what js_inferior_will_step gave, while that step lasts
        self.has_ended_step = self.is_pausing = False

        self.reader_view = native.ReaderProcess()
        self.host = native.Host(
            context=ctypes.addressof(self.reader_view),
            write=console.write,
            calls_unwind=True,
            load=native.Load(self._files.load),
            unload=native.Unload(self._files.unload),
            read=ctypes.cast(library.js_gdb_read, native.Read),
            write_memory=native.WriteMemory(access.write_memory),
            set_trap=native.SetTrap(self.traps.set),
            add_breakpoint=add_breakpoint,
        )
        # Where GDB is the tracer, the core uses ptrace itself.
        if not self._is_local:
            self.host.read_register = native.ReadRegister(access.read_register)
            self.host.threads = native.Threads(access.list_threads)
            self.host.mappings = native.Mappings(access.list_mappings)
            self.host.protect = native.Protect(access.protect)
        source = native.Source(
            core=_local_path(_core_path()) if self.is_core else None,
            pid=self._inferior.pid if self._is_local else 0,
            elf_machine=access.machine,
            executable=_local_path(self._inferior.progspace.filename),
            sysroot=_local_path(gdb.parameter("sysroot")),
        )
        if not self.is_core and not self._is_local:
            _widen_stack_cache()
        self._choose_how_to_read()
        self.handle: int | None = library.js_inferior_create(self.host, source)
        self.reader_view.inferior = self.handle

    def close(self) -> None:
        handle, self.handle, self.reader_view.inferior = self.handle, None, None
        self._files.has_selection = False
        library.js_inferior_destroy(handle)
        console.flush()

    def tid(self) -> int:
        """A thread that is stopped, or at least is reporting an event; else 0."""
        thread = gdb.selected_thread()
        return int(thread.ptid[1] or thread.ptid[0]) if thread else 0

    def call(self, function: Callable[..., int], *arguments: object) -> int:
        """Calls the core and prints what it says. It may load symbols, which makes GDB send events."""
        was_busy, self.is_busy = self.is_busy, True
        try:
            result = function(self.handle, *arguments)
            if self._files.has_loaded:
                self._files.has_loaded = False
                for action in after_loading:
                    action(self)
        finally:
            self.is_busy = was_busy
        console.flush()
        return result

    def resumed(self) -> None:
        self.reader_view.is_running = not self.is_core
        self.reader_view.read_through_gdb = self._read_through_gdb
        self._files.has_selection = self.access.may_call = False

    def changed(self) -> None:
        if self.handle:
            library.js_inferior_changed(self.handle)

    def sync(self, has_selection: bool = True) -> None:
        """`has_selection` is false where GDB has no frames yet, and must not be asked for one."""
        if self.reader_view.is_running:
            self.changed()
            self._choose_how_to_read()
            self.reader_view.is_running = self._is_non_stop and any(
                thread.is_running() for thread in self._inferior.threads()
            )
        self._files.has_selection = self.access.may_call = has_selection
        if self.handle:
            self.call(library.js_inferior_sync)

    def _choose_how_to_read(self) -> None:
        # Otherwise GDB takes its breakpoints out whenever the program stops.
        has_breakpoints = self._is_non_stop or gdb.parameter("breakpoint always-inserted")
        is_direct = self._is_local and not has_breakpoints
        self.reader_view.read_through_gdb = native.Read(0) if is_direct else self._read_through_gdb

    def _on_trap(self, address: int) -> bool:
        if not self.handle or gdb.selected_inferior() != self._inferior:
            return False
        return bool(self.call(library.js_inferior_trapped, self.tid(), address))

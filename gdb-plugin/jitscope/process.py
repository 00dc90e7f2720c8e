"""One of GDB's inferiors, as the core's host."""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, Callable

import gdb

from . import console, native
from .native import library
from .traps import Traps

_ELF_MACHINES = {"i386:x86-64": 62, "aarch64": 183}
_REMOTE_PREFIX = "target:"
_ANCHOR_PATH = os.path.join(os.path.dirname(native.READER_PATH), "jitscope-anchor.o")


def _quietly(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def _is_stopped(thread: gdb.InferiorThread | None) -> bool:
    return thread is not None and thread.is_valid() and bool(thread.is_stopped())


@contextlib.contextmanager
def _keeping_selection(is_needed: bool = True) -> Iterator[None]:
    """Changing symbols or threads makes GDB select frame 0."""
    thread = gdb.selected_thread()
    level = 0
    with contextlib.suppress(gdb.error):
        level = gdb.selected_frame().level() if is_needed and _is_stopped(thread) else 0
    try:
        yield
    finally:
        if thread is not None and thread.is_valid() and gdb.selected_thread() != thread:
            thread.switch()
        if level:
            with contextlib.suppress(gdb.error):
                _quietly(f"select-frame level {level}")


def _core_path() -> str | None:
    match = re.search(r"Local core dump file:\n\s*`(.*)',\s+file type", _quietly("info target"))
    return match[1] if match else None


def _local_path(path: str | None) -> bytes | None:
    return os.fsencode(path) if path and not path.startswith(_REMOTE_PREFIX) else None


def anchor() -> gdb.Objfile:
    """An empty file that is added as soon as a runtime is seen, and so comes before its libraries.

    Precompiled code in a library can have DWARF of its own, with mangled names and no lines. GDB believes the
    first file that covers an address, and keeps a "separate debug file" just before its owner.
    """
    if not any(objfile.username == _ANCHOR_PATH for objfile in gdb.objfiles()):
        _quietly(f"add-symbol-file {shlex.quote(_ANCHOR_PATH)}")
    return next(objfile for objfile in gdb.objfiles() if objfile.username == _ANCHOR_PATH)


def _add_before_libraries(path: str, functions: list[str]) -> None:
    owner = anchor()
    owner.add_separate_debug_file(path)
    # GDB also prefers the units that it has read already.
    for name in functions:
        owner.lookup_global_symbol(name)


def _add_breakpoint(_context: int, name: bytes) -> bool:
    gdb.execute(f"break {name.decode()}")
    return True


add_breakpoint = native.AddBreakpoint(_add_breakpoint)
# Called with the process, whenever GDB has been given more symbols.
after_loading: list[Callable[[Process], None]] = []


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
        self._machine = _ELF_MACHINES.get(self._inferior.architecture().name(), 0)
        self._files: dict[int, str] = {}
        self._has_selection = False
        self._has_loaded = False
        self.is_busy = False
        self.has_breakpoints = False
        self.read_register = native.ReadRegister() if self._is_local else native.ReadRegister(self._read_register)
        self._read_through_gdb = native.Read(self._read)

        self.reader_view = native.ReaderProcess()
        self.host = native.Host(
            context=ctypes.addressof(self.reader_view),
            write=console.write,
            load=native.Load(self._load),
            unload=native.Unload(self._unload),
            read=ctypes.cast(library.js_gdb_read, native.Read),
            threads=native.Threads() if self._is_local else native.Threads(self._list_threads),
            mappings=native.Mappings(self._list_mappings),
            write_memory=native.WriteMemory(self._write_memory),
            protect=native.Protect() if self._is_local else native.Protect(self._protect),
            set_trap=native.SetTrap(Traps(self._on_trap).set),
            add_breakpoint=add_breakpoint,
        )
        source = native.Source(
            core=_local_path(_core_path()) if self.is_core else None,
            pid=self._inferior.pid if self._is_local else 0,
            elf_machine=self._machine,
            executable=_local_path(self._inferior.progspace.filename),
            sysroot=_local_path(gdb.parameter("sysroot")),
        )
        self._choose_how_to_read()
        self.handle: int | None = library.js_inferior_create(self.host, source)
        self.reader_view.inferior = self.handle

    def close(self) -> None:
        handle, self.handle, self.reader_view.inferior = self.handle, None, None
        self._has_selection = False
        library.js_inferior_destroy(handle)
        console.flush()

    def tid(self) -> int:
        """A thread that is stopped, or at least is reporting an event; else 0."""
        thread = gdb.selected_thread()
        return int(thread.ptid[1] or thread.ptid[0]) if thread else 0

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        """For a call into the core that can load symbols, which makes GDB send events."""
        was_busy, self.is_busy = self.is_busy, True
        try:
            yield
            if self._has_loaded:
                self._has_loaded = False
                for action in after_loading:
                    action(self)
        finally:
            self.is_busy = was_busy

    def resumed(self) -> None:
        self.reader_view.is_running = not self.is_core
        self.reader_view.read_through_gdb = self._read_through_gdb
        self._has_selection = False

    def changed(self) -> None:
        if self.handle:
            library.js_inferior_changed(self.handle)

    def sync(self, has_selection: bool = True) -> None:
        """`has_selection` is false where GDB has no frames yet, and must not be asked for one."""
        if self.reader_view.is_running:
            self.changed()
            self._choose_how_to_read()
            threads = self._inferior.threads() if gdb.parameter("non-stop") else ()
            self.reader_view.is_running = any(thread.is_running() for thread in threads)
        self._has_selection = has_selection
        if self.handle:
            with self.working():
                library.js_inferior_sync(self.handle)

    def _choose_how_to_read(self) -> None:
        # Otherwise GDB takes its breakpoints out whenever the program stops.
        has_breakpoints = gdb.parameter("non-stop") or gdb.parameter("breakpoint always-inserted")
        is_direct = self._is_local and not has_breakpoints
        self.reader_view.read_through_gdb = native.Read() if is_direct else self._read_through_gdb

    def _load(self, _context: int, file_id: int, path: bytes, overlapping: bytes) -> bool:
        try:
            with _keeping_selection(self._has_selection):
                if overlapping:
                    _add_before_libraries(path.decode(), overlapping.decode(errors="replace").splitlines())
                else:
                    _quietly(f"add-symbol-file {path.decode()}")
        except (gdb.error, KeyboardInterrupt):
            return False
        self._files[file_id] = path.decode()
        self._has_loaded = True
        return True

    def _unload(self, _context: int, file_id: int) -> None:
        path = self._files.pop(file_id)
        # An exec has dropped it already, or the user may have.
        if any(objfile.username == path for objfile in gdb.objfiles()):
            with contextlib.suppress(gdb.error, KeyboardInterrupt), _keeping_selection(self._has_selection):
                _quietly(f"remove-symbol-file {path}")

    def _read(self, _context: int, address: int, buffer: int, size: int) -> int:
        try:
            ctypes.memmove(buffer, bytes(self._inferior.read_memory(address, size)), size)
        except (gdb.error, OverflowError, KeyboardInterrupt):
            return 0
        return size

    def _write_memory(self, _context: int, address: int, data: int, size: int) -> bool:
        try:
            self._inferior.write_memory(address, ctypes.string_at(data, size))
        except gdb.error:
            return False
        return True

    def _protect(self, _context: int, address: int, size: int, protection: int) -> bool:
        # GDB can hang in a call that it makes while it is deciding whether to stop.
        with contextlib.suppress(gdb.error):
            call = f"((int (*)(long, long, int)) mprotect)({address}, {size}, {protection})"
            return not self.reader_view.is_running and int(gdb.parse_and_eval(call)) == 0
        return False

    def _read_register(self, _context: int, number: int, value: Any) -> bool:
        try:
            name = library.js_register_name(self._machine, number).decode()
            value[0] = int(gdb.newest_frame().read_register(name))
        except gdb.error:
            return False
        return True

    def _on_trap(self, address: int) -> bool:
        if not self.handle or gdb.selected_inferior() != self._inferior:
            return False
        with self.working():
            stops = library.js_inferior_trapped(self.handle, self.tid(), address, self.read_register, None)
        console.flush()
        return bool(stops)

    def _list_threads(self, _context: int, sink: int, _in_full: bool) -> None:
        names = (library.js_register_name(self._machine, number) for number in itertools.count())
        wanted = [name.decode() for name in itertools.takewhile(bool, names)]
        with _keeping_selection():
            for thread in sorted(filter(_is_stopped, self._inferior.threads()), key=lambda each: each.num):
                with contextlib.suppress(gdb.error):
                    thread.switch()
                    frame = gdb.newest_frame()
                    values = (ctypes.c_uint64 * len(wanted))(*(int(frame.read_register(n)) for n in wanted))
                    library.js_sink_thread(sink, thread.ptid[1], (1 << len(wanted)) - 1, values)

    def _list_mappings(self, _context: int, sink: int) -> None:
        number = r"0x([0-9a-f]+) +"
        with contextlib.suppress(gdb.error):
            table = _quietly("info proc mappings")
            for row in re.finditer(rf"(?m)^ *{number * 4}([-rwxps]{{4}})? *(.*?) *$", table):
                start, end, _size, offset = (int(row[column], 16) for column in range(1, 5))
                library.js_sink_mapping(sink, start, end, offset, (row[5] or "").encode(), os.fsencode(row[6]))


_processes: dict[int, Process] = {}


def known(inferior: gdb.Inferior) -> Process | None:
    return _processes.get(inferior.num)


def _serve_reader() -> None:
    # The reader is not told whose frame it has. With several inferiors it must ask, which is slower.
    if len(gdb.inferiors()) > 1:
        library.js_gdb_serve(None, _choose)
    else:
        only = known(gdb.selected_inferior())
        library.js_gdb_serve(only.reader_view if only else None, native.Choose())


def _choose_view() -> int | None:
    process = known(gdb.selected_inferior())
    return ctypes.addressof(process.reader_view) if process else None


_choose = native.Choose(_choose_view)


def forget(inferior: gdb.Inferior) -> None:
    process = _processes.pop(inferior.num, None)
    _serve_reader()
    if process:
        process.close()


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

"""Reaching a process through GDB, where the core cannot go to it directly."""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import os
import re

import gdb

from . import symbol_files
from .native import library
from .selection import is_stopped, keeping_selection, quietly

_PROT_WRITE = 2
_ELF_MACHINES = {"i386:x86-64": 62, "aarch64": 183}


class Access:
    """Its methods are the core's callbacks."""

    def __init__(self, inferior: gdb.Inferior) -> None:
        self._inferior = inferior
        self.machine = _ELF_MACHINES.get(inferior.architecture().name(), 0)
        self.has_called = False
        self.may_call = False  # GDB can hang in a call that it makes while it is deciding whether to stop

    def read(self, _context: int, address: int, buffer: int, size: int) -> int:
        try:
            ctypes.memmove(buffer, bytes(self._inferior.read_memory(address, size)), size)
        except (gdb.error, OverflowError, KeyboardInterrupt):
            return 0
        return size

    def write_memory(self, _context: int, address: int, data: int, size: int) -> bool:
        try:
            self._inferior.write_memory(address, ctypes.string_at(data, size))
        except gdb.error:
            return False
        return True

    def protect(self, _context: int, address: int, size: int, protection: int) -> bool:
        with contextlib.suppress(gdb.error):
            call = f"((int (*)(long, long, int)) mprotect)({address}, {size}, {protection})"
            self.has_called |= self.may_call
            if self.may_call and int(gdb.parse_and_eval(call)) == 0:
                # To make the call, GDB tried to insert the breakpoints that it was for.
                if protection & _PROT_WRITE:
                    symbol_files.bind_again()
                return True
        return False

    def read_register(
        self, _context: int, _tid: int, number: int, value: ctypes._Pointer[ctypes.c_uint64]
    ) -> bool:
        """Of a process that is not local, the core asks only about the selected thread."""
        try:
            name = library.js_register_name(self.machine, number).decode()
            value[0] = int(gdb.newest_frame().read_register(name))
        except gdb.error:
            return False
        return True

    def list_threads(self, _context: int, sink: int, _in_full: bool) -> None:
        names = (library.js_register_name(self.machine, number) for number in itertools.count())
        wanted = [name.decode() for name in itertools.takewhile(bool, names)]
        with keeping_selection():
            for thread in sorted(
                filter(is_stopped, self._inferior.threads()), key=lambda each: int(each.num)
            ):
                with contextlib.suppress(gdb.error):
                    thread.switch()
                    frame = gdb.newest_frame()
                    values = (ctypes.c_uint64 * len(wanted))(*(int(frame.read_register(n)) for n in wanted))
                    library.js_sink_thread(sink, thread.ptid[1], (1 << len(wanted)) - 1, values)

    def list_mappings(self, _context: int, sink: int) -> None:
        number = r"0x([0-9a-f]+) +"
        with contextlib.suppress(gdb.error):
            if entry := re.search(r"AT_ENTRY .*0x(\w+)", quietly("info auxv")):
                library.js_sink_entry_point(sink, int(entry[1], 16))
        with contextlib.suppress(gdb.error):
            table = quietly("info proc mappings")
            for row in re.finditer(rf"(?m)^ *{number * 4}([-rwxps]{{4}})? *(.*?) *$", table):
                start, end, _size, offset = (int(row[column], 16) for column in range(1, 5))
                library.js_sink_mapping(
                    sink, start, end, offset, (row[5] or "").encode(), os.fsencode(row[6])
                )

"""The files of a process that has a root of its own.

GDB enters the process's mount namespace to open them. Only root may, and it does not lead into a chroot.
"""

from __future__ import annotations

import os

import gdb

from . import managed
from .selection import quietly

_DEFAULT_SYSROOT = "target:"


def reach(inferior: gdb.Inferior) -> None:
    """Makes that root the sysroot for as long as GDB is attached, unless the user has chosen one."""
    root = f"/proc/{inferior.pid}/root"
    has_found_files = gdb.objfiles() and os.readlink(root) == "/"
    if has_found_files or gdb.parameter("sysroot") != _DEFAULT_SYSROOT:
        return

    def leave(event: gdb.ExitedEvent) -> None:
        if event.inferior == inferior:
            gdb.events.exited.disconnect(leave)
            if gdb.parameter("sysroot") == root:
                quietly(f"set sysroot {_DEFAULT_SYSROOT}")

    gdb.events.exited.connect(leave)
    if not gdb.objfiles():
        quietly(f"with confirm off -- file /proc/{inferior.pid}/exe")
    quietly(f"set sysroot {root}")
    quietly("sharedlibrary")
    managed.sync()

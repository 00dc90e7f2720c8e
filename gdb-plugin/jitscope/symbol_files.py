"""Adding the core's symbol files to GDB, and taking them back."""

from __future__ import annotations

import contextlib
import os
import shlex

import gdb

from . import native
from .selection import keeping_selection, quietly

_ANCHOR_PATH = os.path.join(os.path.dirname(native.READER_PATH), "jitscope-anchor.o")


def anchor() -> gdb.Objfile:
    """An empty file that is added as soon as a runtime is seen, and so comes before its libraries.

    Precompiled code in a library can have DWARF of its own, with mangled names and no lines. GDB believes the
    first file that covers an address, and keeps a "separate debug file" just before its owner.
    """
    if not any(objfile.username == _ANCHOR_PATH for objfile in gdb.objfiles()):
        quietly(f"add-symbol-file {shlex.quote(_ANCHOR_PATH)}")
    return next(objfile for objfile in gdb.objfiles() if objfile.username == _ANCHOR_PATH)


def bind_again() -> None:
    """GDB tries a breakpoint that it could not insert again only when its files change."""
    import tempfile  # which is slow, and seldom needed

    with open(_ANCHOR_PATH, "rb") as empty, tempfile.TemporaryFile(buffering=0) as copy:
        copy.write(empty.read())
        path = f"/proc/{os.getpid()}/fd/{copy.fileno()}"
        quietly(f"add-symbol-file {path}")
        quietly(f"remove-symbol-file {path}")


def _add_before_libraries(path: str, functions: list[str]) -> None:
    owner = anchor()
    owner.add_separate_debug_file(path)
    # GDB also prefers the units that it has read already.
    for name in functions:
        owner.lookup_global_symbol(name)


class SymbolFiles:
    def __init__(self) -> None:
        self._paths: dict[int, str] = {}
        self.has_selection = False  # false where GDB has no frames, and must not be asked for one
        self.has_loaded = False

    def load(self, _context: int, file_id: int, path: bytes, overlapping: bytes) -> bool:
        try:
            with keeping_selection(self.has_selection):
                if overlapping:
                    _add_before_libraries(path.decode(), overlapping.decode(errors="replace").splitlines())
                else:
                    quietly(f"add-symbol-file {path.decode()}")
        except (gdb.error, KeyboardInterrupt):
            return False
        self._paths[file_id] = path.decode()
        self.has_loaded = True
        return True

    def unload(self, _context: int, file_id: int) -> None:
        path = self._paths.pop(file_id)
        # An exec has dropped it already, or the user may have.
        if any(objfile.username == path for objfile in gdb.objfiles()):
            with contextlib.suppress(gdb.error, KeyboardInterrupt), keeping_selection(self.has_selection):
                quietly(f"remove-symbol-file {path}")

"""The part of jitscope that every GDB loads, and that must therefore cost next to nothing.

It adds the commands and watches for a runtime. The rest is imported when either is used.
"""

from __future__ import annotations

import os

import gdb

_EM_IA_64 = 50
# Linkers put the names of a file's exports near its start.
_SEARCHED_BYTES = 1 << 18


class _Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, text: str) -> None:
        self._word = name.removeprefix("jitscope")
        self.__doc__ = self._text = text.rstrip()
        super().__init__(name, gdb.COMMAND_STACK, prefix=not self._word)

    def invoke(self, argument: str, from_tty: bool) -> None:
        from . import commands

        if from_tty:
            self.dont_repeat()
        commands.run(f"{self._word} {argument}", from_tty)

    def complete(self, text: str, word: str | None) -> list[str] | int:
        from . import commands

        return commands.complete(self._text, text, word or "")


def _is_taken(name: str) -> bool:
    try:
        gdb.execute(f"help {name}", to_string=True)
    except gdb.error:
        return False
    return True


def _add_commands() -> None:
    _Command("jitscope", "Inspect managed and Itanium frames and code.")
    # The build writes this with list_commands.c.
    with open(os.path.join(os.path.dirname(__file__), "commands.txt"), encoding="utf-8") as file:
        for record in file.read().split("\f")[:-1]:
            names, _, text = record.partition("\n")
            for name in names.split(","):
                if " " in name or not _is_taken(name):
                    _Command(name, text)


def _read_start(objfile: gdb.Objfile) -> bytes | None:
    try:
        descriptor = os.open(objfile.filename or "", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        return os.read(descriptor, _SEARCHED_BYTES)
    finally:
        os.close(descriptor)


def _is_defined(name: str) -> bool:
    try:
        gdb.parse_and_eval(f"&'{name}'")
    except gdb.error:
        return False
    return True


def _inspect(objfile: gdb.Objfile, exports: list[str], is_loading: bool) -> None:
    if not objfile.is_valid() or objfile.owner is not None:
        return
    start = _read_start(objfile)
    if start is None:
        is_remote = (objfile.filename or "").startswith("target:")
        found = [name for name in exports if is_remote and _is_defined(name)]
    elif int.from_bytes(start[18:20], "little") == _EM_IA_64:
        from . import ia64

        ia64.activate(objfile, is_loading=is_loading)
        return
    else:
        found = [name for name in exports if name.encode() + b"\0" in start]
    if found:
        from . import managed

        managed.activate(found[0], is_loading)


def _has_other_root(pid: int) -> bool:
    try:
        return not os.path.samefile(f"/proc/{pid}/root", "/")
    except OSError:
        return False


def _on_stop(_event: gdb.StopEvent) -> None:
    inferior = gdb.selected_inferior()
    if inferior.was_attached and inferior.connection.type == "native" and _has_other_root(inferior.pid):
        from . import other_root

        other_root.reach(inferior)


def _allow_accents() -> None:
    """In the C locale, which is a container's, GDB could hand Python no path or command that is not ASCII."""
    if gdb.host_charset() == "ANSI_X3.4-1968":
        gdb.execute("set host-charset UTF-8")


def start(exports: list[str]) -> None:
    _allow_accents()
    _add_commands()
    # Beside gcinfo, this would no longer be short for gcore.
    try:  # noqa: SIM105 (contextlib is slow to import)
        gdb.execute("alias -a gc = gcore")
    except gdb.error:
        pass  # the user has a gc of their own

    gdb.events.new_objfile.connect(lambda event: _inspect(event.new_objfile, exports, is_loading=True))
    gdb.events.stop.connect(_on_stop)
    for objfile in gdb.objfiles():
        _inspect(objfile, exports, is_loading=False)

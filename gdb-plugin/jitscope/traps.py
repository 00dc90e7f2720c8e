"""The core's own breakpoints."""

from __future__ import annotations

from collections.abc import Callable

import gdb


class _Trap(gdb.Breakpoint):  # type: ignore[misc]
    def __init__(self, owner: Traps, address: int) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self._owner, self._address = owner, address

    def stop(self) -> bool:
        self.silent = self._owner.is_silent
        return self._owner.hit(self._address)


class Traps:
    """`on_hit` gets the address, and says whether to stop."""

    def __init__(self, on_hit: Callable[[int], bool]) -> None:
        self._on_hit = on_hit
        self._traps: dict[int, _Trap] = {}
        self._unwanted: set[int] = set()
        self._is_hit = False
        self.is_silent = self.has_stopped = False

    def set(self, _context: int, address: int, is_set: bool) -> None:
        if not is_set:
            self._unwanted.add(address)
        elif address not in self._traps:
            self._traps[address] = _Trap(self, address)
        else:
            self._unwanted.discard(address)
        # GDB is still using the breakpoint that was hit.
        while self._unwanted and not self._is_hit:
            trap = self._traps.pop(self._unwanted.pop())
            if trap.is_valid():
                trap.delete()

    def hit(self, address: int) -> bool:
        self._is_hit = True
        try:
            self.has_stopped = self._on_hit(address)
            return self.has_stopped
        finally:
            self._is_hit = False

"""Shows the managed values that DWARF cannot describe. core/symfile/dwarf_types.c names their types."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator

import gdb

from . import inferiors
from .native import library

TYPE_CHECKING = False  # typing is slow to import
if TYPE_CHECKING:
    from typing import Any

_TEXT_SIZE = 2048
_DECIMAL_SIZE = 16
# Both runtimes keep an array's length this far before its first element.
_LENGTH_BEFORE_ITEMS = 8
# From GDB 14, this base lets an editor ask for part of an array.
_Base: Any = getattr(gdb, "ValuePrinter", object)


def _ask(function: Any, *arguments: Any) -> str | None:
    text = ctypes.create_string_buffer(_TEXT_SIZE)
    function.restype = ctypes.c_bool
    if not function(*arguments, text, ctypes.c_size_t(_TEXT_SIZE)):
        return None
    # GDB fails on text that the target's character set lacks.
    charset = gdb.target_charset()
    return text.value.decode(errors="replace").encode(charset, "backslashreplace").decode(charset)


class _Plain(_Base):  # type: ignore[misc]
    def __init__(self, shown: Any) -> None:
        self._shown = shown

    def to_string(self) -> Any:
        return self._shown


class _String(_Base):  # type: ignore[misc]
    def __init__(self, pointer: gdb.Value) -> None:
        self._pointer = pointer

    def to_string(self) -> Any:
        text, length = _sequence(self._pointer, "text")
        return text.lazy_string(encoding="UTF-16LE", length=length)

    def display_hint(self) -> str:
        return "string"


class _Array(_Base):  # type: ignore[misc]
    def __init__(self, name: str, items: gdb.Value, length: int) -> None:
        self._name, self._items, self._length = name, items, length

    def to_string(self) -> str:
        return f"{self._name} of length {self._length}"

    def num_children(self) -> int:
        return self._length

    def child(self, index: int) -> tuple[str, gdb.Value]:
        return f"[{index}]", self._items[index]

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        return map(self.child, range(self._length))

    def display_hint(self) -> str:
        return "array"


def _length_at(address: int) -> int:
    length = int.from_bytes(gdb.selected_inferior().read_memory(address, 4), "little", signed=True)
    if length < 0:
        raise gdb.MemoryError(f"There is no length at {address:#x}")
    return length


def _sequence(pointer: gdb.Value, member: str) -> tuple[gdb.Value, int]:
    """The first item of an object, and their count. Unlike dereferencing, it costs the same for any count."""
    layout = pointer.type.target()
    first = gdb.Value(int(pointer) + layout[member].bitpos // 8).cast(layout[member].type.target().pointer())
    return first, _length_at(int(pointer) + layout["Length"].bitpos // 8)


def _string(value: gdb.Value) -> Any:
    return _String(value) if int(value) else _Plain("null")


def _object(value: gdb.Value) -> Any:
    current = inferiors.known(gdb.selected_inferior())
    if not int(value) or not current:
        return None
    arguments = ctypes.c_void_p(current.handle), ctypes.c_uint64(int(value))
    text = _ask(library.js_inferior_describe_object, *arguments)
    return _Plain(f"{int(value):#x} {text}") if text else None


def _array_variable(value: gdb.Value) -> Any:
    if not int(value):
        return _Plain("null")
    items = value.cast(value.type.strip_typedefs())
    return _Array(value.type.name, items, _length_at(int(value) - _LENGTH_BEFORE_ITEMS))


def _array_field(value: gdb.Value) -> Any:
    pointer = value["array"]
    if not int(pointer):
        return _Plain("null")
    return _Array(pointer.type.target().tag, *_sequence(pointer, "items"))


def _number(value: gdb.Value) -> Any:
    return _Plain(value + 0)


def _decimal(value: gdb.Value) -> Any:
    contents = bytearray(_DECIMAL_SIZE)
    for field in value.type.fields():
        size = field.type.sizeof
        start = field.bitpos // 8
        contents[start : start + size] = (int(value[field]) % (1 << 8 * size)).to_bytes(size, "little")
    text = _ask(library.js_value_decimal, bytes(contents))
    return _Plain(text) if text else None


_Maker = Callable[[gdb.Value], object]
_POINTERS: dict[str, _Maker] = {"System.String": _string, "System.Object": _object}
_NAMES: dict[str, _Maker] = {"System.Byte": _number, "System.SByte": _number, "System.Decimal": _decimal}


def _choose(kind: gdb.Type) -> _Maker | None:
    name = kind.name
    if name is None:
        return _POINTERS.get(kind.target().name) if kind.code == gdb.TYPE_CODE_PTR else None
    if name[-1] != "]":
        return _NAMES.get(name)
    mark = kind.target().name if kind.code == gdb.TYPE_CODE_TYPEDEF else name
    if mark and mark.startswith("jitscope.array."):
        return _array_field
    return _array_variable if mark and mark.startswith("jitscope.items.") else None


def _look_up(value: gdb.Value) -> Any:
    """GDB calls this for every value that it prints, native ones too."""
    make = _choose(value.type)
    try:
        return make(value) if make and not value.is_optimized_out else None
    except (gdb.error, KeyError):
        return None  # GDB then shows the address


def register() -> None:
    _look_up.name = "jitscope"  # type: ignore[attr-defined]
    gdb.pretty_printers.append(_look_up)

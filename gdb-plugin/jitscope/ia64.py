"""IA-64 cores. GDB cannot read their registers, so its core target is swapped for jitscope's read-only stub,
and a JIT reader unwinds the frames."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import functools
import os
import re
import shlex
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import gdb
import gdb.unwinder
from gdb.FrameDecorator import FrameDecorator

_PLUGINS = Path(__file__).resolve().parents[1]
_READER = _PLUGINS / "jitscope-gdb-ia64.so"
_PROGRAM = _PLUGINS.parents[1] / "bin" / "jitscope"

# GDB's register numbers, as in gdb_frames.h. A JIT reader's 32 to 127 are GDB's r32 and up.
_COOKIE = 461
_STACKED = range(32, 128)
_FLOATS = range(128, 256)

_SERVED = ("JITSCOPE_SERVED_CORE", "JITSCOPE_SERVED_EXE", "JITSCOPE_SERVED_SYSROOT")
_TAKE_OVER = "python import jitscope.ia64; jitscope.ia64.take_over()"
_RELEASE = "python import jitscope.ia64; jitscope.ia64.release()"
_Setter = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_uint, ctypes.c_void_p)


class _State:
    has_seen_a_file = False
    connection: int | None = None  # the number of the stub's
    has_reader = False
    unwinder: _Unwinder | None = None
    refused: int | None = None  # the number of a core's connection that could not be replaced
    startup = contextlib.ExitStack()


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(_READER))
    text, word = ctypes.c_char_p, ctypes.c_uint64
    for name, result, parameters in [
        ("open", text, [text, text, text]),
        ("close", None, []),
        ("gate", word, []),
        ("signal", ctypes.c_int, []),
        ("needs_filter", ctypes.c_bool, [word]),
        ("pc", word, [word]),
        ("function", text, [word]),
        ("failure", text, [word]),
        ("caller", ctypes.c_bool, [word, _Setter]),
        ("base", word, [word]),
    ]:
        function = getattr(library, f"jitscope_ia64_{name}")
        function.restype, function.argtypes = result, parameters
    return library


def _quietly(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def _cookie(frame: Any) -> int:
    try:
        return int(frame.read_register(_COOKIE))
    except (gdb.error, ValueError):
        return 0


class _Frame(FrameDecorator):  # type: ignore[misc]
    def __init__(self, base: Any, cookie: int) -> None:
        super().__init__(base)
        self._cookie = cookie

    def address(self) -> Any:
        return _library().jitscope_ia64_pc(self._cookie) or super().address()

    def function(self) -> Any:
        if self.inferior_frame().name():
            return super().function()
        return (_library().jitscope_ia64_function(self._cookie) or b"??").decode()


class _Filter:
    """Says in `bt` what a reader cannot tell GDB. Most stacks need none of it, and keep its own printing."""

    name, priority = "jitscope-ia64", 100
    _wanted = True

    @property
    def enabled(self) -> bool:
        try:
            return self._wanted and bool(_library().jitscope_ia64_needs_filter(_cookie(gdb.newest_frame())))
        except gdb.error:
            return False

    @enabled.setter
    def enabled(self, wanted: bool) -> None:
        self._wanted = wanted

    def filter(self, frames: Iterable[Any]) -> Iterator[Any]:
        cookie = 0
        for frame in frames:
            cookie = _cookie(frame.inferior_frame())
            yield _Frame(frame, cookie)
        failure = _library().jitscope_ia64_failure(cookie)
        if failure:
            gdb.write(f"Backtrace stopped: {failure.decode()}\n")


class _FrameId:
    def __init__(self, cookie: int) -> None:
        self.sp, self.pc = gdb.Value(_library().jitscope_ia64_base(cookie)), gdb.Value(cookie)


class _Unwinder(gdb.unwinder.Unwinder):  # type: ignore[misc]
    """Stands in for the reader when GDB's one place for it is taken. It is several times slower."""

    def __init__(self) -> None:
        super().__init__("jitscope-ia64")

    def __call__(self, frame: Any) -> Any:
        cookie = _cookie(frame)
        registers: dict[int, bytes] = {}

        def keep(_: int, number: int, address: int) -> None:
            registers[number] = ctypes.string_at(address, 16 if number in _FLOATS else 8)

        if not _library().jitscope_ia64_caller(cookie, _Setter(keep)):
            return None
        info = frame.create_unwind_info(_FrameId(cookie))
        word, floating = (frame.read_register(name).type for name in ("r0", "f0"))
        for number, contents in registers.items():
            value = gdb.Value(contents, floating if number in _FLOATS else word)
            info.add_saved_register(f"r{number}" if number in _STACKED else number, value)
        return info


def _connection() -> tuple[int | None, str]:
    connection = gdb.selected_inferior().connection
    return (connection.num, connection.type) if connection else (None, "")


def _start_unwinding() -> None:
    try:
        _quietly(f"jit-reader-load {_READER}")
        _State.has_reader = True
    except gdb.error:
        _State.unwinder = _Unwinder()
        gdb.unwinder.register_unwinder(None, _State.unwinder, replace=True)
    gdb.frame_filters[_Filter.name] = _Filter()


def _stop_unwinding() -> None:
    _library().jitscope_ia64_close()
    gdb.frame_filters.pop(_Filter.name, None)
    if _State.unwinder in gdb.frame_unwinders:
        gdb.frame_unwinders.remove(_State.unwinder)
    for variable in _SERVED:
        os.environ.pop(variable, None)
    _State.connection = _State.unwinder = None


def _unload_reader() -> None:
    """Only between commands: it frees the frames that one may be using."""
    if _State.has_reader and _State.connection is None:
        _State.has_reader = False
        with contextlib.suppress(gdb.error):
            _quietly("jit-reader-unload")


def _on_connection_removed(event: Any) -> None:
    if event.connection.num == _State.connection:
        _stop_unwinding()


def _connect(core: str) -> None:
    program = gdb.current_progspace().filename or ""
    sysroot = str(gdb.parameter("sysroot") or "").removeprefix("target:")
    paths = (os.path.abspath(core), program, sysroot)
    if any("\n" in path for path in paths):
        raise gdb.error("GDB cannot pass on a path that has a line break")
    failure = _library().jitscope_ia64_open(*map(os.fsencode, paths))
    if failure:
        raise gdb.error(failure.decode())
    words = [str(_PROGRAM), "serve"]
    for option, variable, path in zip(("--core", "--exe", "--sysroot"), _SERVED, paths):
        if path:
            words += [option, path]
            os.environ[variable] = path
    # The stub has no files to offer, and GDB would warn of that before it looked on this machine.
    _quietly(f"set sysroot {sysroot}")
    _start_unwinding()
    _quietly(f"with suppress-cli-notifications on -- target remote | exec {shlex.join(words)}")
    _State.connection = _connection()[0]
    gate = _library().jitscope_ia64_gate()
    if gate:
        with contextlib.suppress(gdb.error):
            _quietly(f"add-symbol-file-from-memory {gate:#x}")
    with contextlib.suppress(ValueError):
        fatal = signal.Signals(_library().jitscope_ia64_signal())
        gdb.write(f"Program terminated with signal {fatal.name}, {signal.strsignal(fatal)}.\n")
    gdb.execute("frame")


def _try_to_connect(core: str) -> None:
    try:
        _connect(core)
    except gdb.error as failure:
        _stop_unwinding()
        gdb.write(f"jitscope: {failure}\n", gdb.STDERR)


def release() -> None:
    """Leaves the stub, as GDB is about to open another core or none."""
    if _State.connection is not None and _State.connection == _connection()[0]:
        _quietly("disconnect")
    _unload_reader()


def take_over(*_: object) -> None:
    """If GDB has an IA-64 core open, serves it through the stub instead."""
    _State.startup.close()
    _unload_reader()
    number, kind = _connection()
    if kind != "core" or number == _State.refused:
        return
    _State.refused = number
    found = re.search(r"Local core dump file:\s+`(.*)',\s+file type elf64-ia64", _quietly("info target"))
    if found:
        gdb.write("jitscope: reading the IA-64 registers that GDB could not.\n")
        _try_to_connect(found[1])


def open_named_core() -> None:
    """For `jitscope gdb`, which leaves the core out of GDB's arguments and names it in the environment."""
    core, _State.has_seen_a_file = os.environ.pop(_SERVED[0]), True
    if _watch():
        _try_to_connect(core)


def _hook(name: str, command: str) -> None:
    """A hook of the user's own is left alone; the prompt then has to do."""
    try:
        _quietly(f"show user {name}")
    except gdb.error:
        _quietly(f"define {name}\n{command}\nend")


@functools.cache
def _watch() -> bool:
    """False if this GDB is of no use."""
    if "ia64" not in _quietly("complete set architecture ia64"):
        gdb.write("jitscope: this GDB was built without IA-64; install gdb-multiarch\n", gdb.STDERR)
        return False
    gdb.events.before_prompt.connect(take_over)
    gdb.events.connection_removed.connect(_on_connection_removed)
    _hook("hook-core-file", _RELEASE)
    _hook("hookpost-core-file", _TAKE_OVER)
    _hook("hookpost-file", _TAKE_OVER)
    _hook("target hookpost-core", _TAKE_OVER)
    return True


def _take_over_after_startup(program: str) -> None:
    """A core on GDB's command line is opened without any hook or safe event. Just afterwards, though, and
    before any -ex command, GDB runs the program's auto-load scripts. So the program gets one for a moment."""
    import tempfile

    stack = _State.startup
    atexit.register(stack.close)
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="jitscope-"))
    script = Path(f"{folder}{os.path.realpath(program)}-gdb.gdb")
    script.parent.mkdir(parents=True)
    script.write_text(_TAKE_OVER + "\n")
    for setting in ("auto-load scripts-directory", "auto-load safe-path"):
        before = gdb.parameter(setting)
        stack.callback(_quietly, f"set {setting} {before}")
        _quietly(f"set {setting} {folder}:{before}")


def activate(objfile: Any, is_loading: bool = False) -> None:
    """Called for each IA-64 file: while GDB loads it, or else when the plugin itself is loaded."""
    is_first, _State.has_seen_a_file = not _State.has_seen_a_file, True
    if not is_first or not _watch() or _SERVED[0] in os.environ:
        return
    if _connection()[1] == "core" and not is_loading:
        take_over()
    else:
        _take_over_after_startup(objfile.filename)

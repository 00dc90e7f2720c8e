"""jitscope/debugger.h and reader.c, for ctypes."""

from __future__ import annotations

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p

READER_PATH = os.path.join(os.path.dirname(os.path.dirname(__file__)), "libjitscope-gdb.so")
EXIT_ERROR = 2
STEP_OVER, STEP_INTO, STEP_OUT, STEP_TO = range(4)

Write = CFUNCTYPE(None, c_void_p, c_bool, c_void_p, c_size_t)
Load = CFUNCTYPE(c_bool, c_void_p, c_uint64, c_char_p, c_char_p)
Unload = CFUNCTYPE(None, c_void_p, c_uint64)
Read = CFUNCTYPE(c_size_t, c_void_p, c_uint64, c_void_p, c_size_t)
Threads = CFUNCTYPE(None, c_void_p, c_void_p, c_bool)
Mappings = CFUNCTYPE(None, c_void_p, c_void_p)
WriteMemory = CFUNCTYPE(c_bool, c_void_p, c_uint64, c_void_p, c_size_t)
Protect = CFUNCTYPE(c_bool, c_void_p, c_uint64, c_uint64, c_int)
SetTrap = CFUNCTYPE(None, c_void_p, c_uint64, c_bool)
AddBreakpoint = CFUNCTYPE(c_bool, c_void_p, c_char_p)
ReadRegister = CFUNCTYPE(c_bool, c_void_p, c_int64, c_uint, POINTER(c_uint64))
Choose = CFUNCTYPE(c_void_p)


class Host(ctypes.Structure):
    _fields_ = (
        ("context", c_void_p),
        ("write", Write),
        ("load", Load),
        ("unload", Unload),
        ("load_instead", c_void_p),
        ("symbol_file_name", c_char_p),
        ("calls_unwind", c_bool),
        ("read", Read),
        ("threads", Threads),
        ("mappings", Mappings),
        ("read_register", ReadRegister),
        ("write_memory", WriteMemory),
        ("protect", Protect),
        ("set_trap", SetTrap),
        ("add_breakpoint", AddBreakpoint),
    )


class Source(ctypes.Structure):
    _fields_ = (
        ("core", c_char_p),
        ("pid", c_int),
        ("elf_machine", c_uint),
        ("executable", c_char_p),
        ("sysroot", c_char_p),
    )


class DebuggerState(ctypes.Structure):
    _fields_ = (("tid", c_int64), ("pc", c_uint64), ("sp", c_uint64), ("level", c_uint), ("colour", c_bool))


class ReaderProcess(ctypes.Structure):
    _fields_ = (("inferior", c_void_p), ("read_through_gdb", Read), ("is_running", c_bool))


# The core's symbols are found through the reader, which depends on it.
library = ctypes.CDLL(READER_PATH)


def _declare(name: str, result: type | None, *arguments: type) -> None:
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments


_declare("js_sink_thread", None, c_void_p, c_int64, c_uint64, POINTER(c_uint64))
_declare("js_sink_entry_point", None, c_void_p, c_uint64)
_declare("js_sink_mapping", None, c_void_p, c_uint64, c_uint64, c_uint64, c_char_p, c_char_p)
_declare("js_inferior_create", c_void_p, POINTER(Host), POINTER(Source))
_declare("js_inferior_destroy", None, c_void_p)
_declare("js_inferior_changed", None, c_void_p)
_declare("js_inferior_sync", None, c_void_p)
_declare("js_breakpoint_is_managed", c_bool, c_char_p)
_declare("js_inferior_set_breakpoints", None, c_void_p, c_int64, POINTER(c_char_p), c_size_t)
_declare("js_inferior_accepts_breakpoint", c_bool, c_void_p, c_char_p, c_uint64)
_declare("js_inferior_trapped", c_bool, c_void_p, c_int64, c_uint64)
_declare("js_inferior_will_step", c_uint64, c_void_p, c_int64, c_uint64, c_int)
_declare("js_inferior_passes_fault", c_bool, c_void_p, c_int64, c_int)
_declare("js_inferior_will_detach", None, c_void_p, c_int64)
_declare("js_debugger_command", c_int, POINTER(Host), c_void_p, POINTER(DebuggerState), c_char_p)
_declare("js_runtime_private_signals", POINTER(c_int), c_char_p)
_declare("js_runtime_superseded_setting", c_char_p, c_char_p)
_declare("js_register_name", c_char_p, c_uint, c_uint)
_declare("js_gdb_serve", None, POINTER(ReaderProcess), Choose)

"""What the tests, the benchmarks and the demo share. docs/testing.md is the guide."""

from .cli import jitscope, jitscope_json, run, tool
from .compilers import compile_c, compile_csharp, probe_library
from .debuggers import DEBUGGERS, Debugger
from .dotnet import RUNTIMES, Runtime, csharp_compiler, program, roslyn_files
from .frames import Frame, parse_backtrace, parse_threads, source_line, stack_threads
from .places import BUILD, CACHE, JITSCOPE, PROGRAMS, ROOT, SCALE, Missing, require, shared
from .process import CORE_KINDS, Process

__all__ = [
    "BUILD",
    "CACHE",
    "CORE_KINDS",
    "DEBUGGERS",
    "JITSCOPE",
    "PROGRAMS",
    "ROOT",
    "RUNTIMES",
    "SCALE",
    "Debugger",
    "Frame",
    "Missing",
    "Process",
    "Runtime",
    "compile_c",
    "compile_csharp",
    "csharp_compiler",
    "jitscope",
    "jitscope_json",
    "parse_backtrace",
    "parse_threads",
    "probe_library",
    "program",
    "require",
    "roslyn_files",
    "run",
    "shared",
    "source_line",
    "stack_threads",
    "tool",
]

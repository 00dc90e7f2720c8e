"""Stopped programs that between them make jitscope read each of a runtime's tables."""

import sys
from collections.abc import Callable
from typing import NamedTuple

from harness import OPTIMIZED, PROGRAMS, ROOT, RUNTIMES, Process, compile_csharp, program
from harness.arm64 import ARM64_RUNTIMES
from harness.dotnet import NET11
from harness.mono import ARM64_MONO, DEBIAN_MONO, RECORD_VARIABLES, Mono

sys.path.append(str(ROOT / "tests" / "nativeaot"))

from aot_programs import COMPILERS  # noqa: E402

VALUES, NAMED = ROOT / "tests" / "values" / "Values.cs", ROOT / "tests" / "disasm" / "Named.cs"


class Scene(NamedTuple):
    name: str
    start: Callable
    methods: str  # a glob
    pair: tuple  # two methods to compare
    least_sites: int = 150  # of the places in jitscope that read its core

    def __str__(self):
        return self.name


def _values(name, start):
    return Scene(f"{name}-values", start, "Shop.*", ("Program.Scopes", "Program.Handles"))


def _dotnet(runtime, name):
    yield _values(name, lambda: runtime.start(compile_csharp(VALUES, optimize=False)))
    yield Scene(
        f"{name}-operands",
        lambda: runtime.start(compile_csharp(NAMED, PROGRAMS / "Probe.cs"), env=OPTIMIZED),
        "Uses.*",
        ("Uses.Keeps", "Emitted"),
    )
    yield Scene(
        f"{name}-emitted",
        lambda: runtime.start(program("Frames"), "Emitted"),
        "Frames.Scenes.*",
        ("Scenes.Main", "Witness.Stop"),
    )
    yield Scene(
        f"{name}-hijacked",
        lambda: runtime.start(program("Hijacked")),
        "Hijacked.*",
        ("Hijacked.Victim", "Hijacked.Loop"),
    )


def _mono(mono, scene):
    return Scene(
        f"{mono}-{scene.lower()}",
        lambda: mono.start(mono.program("Scenes"), scene),
        "Scenes*",
        ("Scenes.Main", "Witness.Stop"),
    )


def _native_aot(compiler, form, scene):
    """Most of its tables are in its file. The core has the stacks, the threads and the heap."""
    return Scene(
        f"{compiler}-aot-{scene.lower()}",
        lambda: Process([getattr(compiler, form)(), scene]),
        "Shop.Store.*",
        ("Store.Post", "Store.Objects"),
        least_sites=20,
    )


_MONO_VALUES = _values(
    DEBIAN_MONO, lambda: DEBIAN_MONO.start(DEBIAN_MONO.compile(VALUES), options=RECORD_VARIABLES)
)
SCENES = [
    *(scene for runtime in dict.fromkeys([*RUNTIMES, NET11]) for scene in _dotnet(runtime, runtime)),
    _MONO_VALUES,
    _mono(DEBIAN_MONO, "Generics"),
    _mono(Mono("6.12"), "Null"),
    _mono(Mono("5.14"), "Generics"),
    *(_native_aot(compiler, "build", "Objects") for compiler in COMPILERS[::2]),
    *(_native_aot(compiler, "bare", "Hijack") for compiler in COMPILERS[1::2]),
    # Each kind of scene on another version.
    *([*_dotnet(runtime, f"{runtime}-arm64")][kind] for kind, runtime in enumerate(ARM64_RUNTIMES)),
    _mono(ARM64_MONO, "Generics"),
    _mono(ARM64_MONO, "Null"),
]
# Each runtime, and each kind of scene.
_SAMPLED = """net8-values net8-hijacked net9-emitted net10-operands net11-values net10-aot-objects
    net9-arm64-operands mono6.8-sgen-values mono5.14-sgen-generics mono6.8-sgen-arm64-generics"""
SAMPLE = [scene for scene in SCENES if scene.name in _SAMPLED.split()]

"""Stopped programs that between them make jitscope read each of a runtime's tables."""

from collections.abc import Callable
from typing import NamedTuple

from harness import PROGRAMS, ROOT, RUNTIMES, compile_csharp, program
from harness.mono import DEBIAN_MONO, Mono

VALUES, NAMED = ROOT / "tests" / "values" / "Values.cs", ROOT / "tests" / "disasm" / "Named.cs"
OPTIMIZED = {"DOTNET_TieredCompilation": 0, "DOTNET_ReadyToRun": 0}


class Scene(NamedTuple):
    name: str
    start: Callable
    methods: str  # a glob
    pair: tuple  # two methods to compare

    def __str__(self):
        return self.name


def _values(name, start):
    return Scene(f"{name}-values", start, "Shop.*", ("Program.Scopes", "Program.Handles"))


def _dotnet(runtime):
    yield _values(runtime, lambda: runtime.start(compile_csharp(VALUES, optimize=False)))
    yield Scene(
        f"{runtime}-operands",
        lambda: runtime.start(compile_csharp(NAMED, PROGRAMS / "Probe.cs"), env=OPTIMIZED),
        "Uses.*",
        ("Uses.Keeps", "Emitted"),
    )
    yield Scene(
        f"{runtime}-emitted",
        lambda: runtime.start(program("Frames"), "Emitted"),
        "Frames.Scenes.*",
        ("Scenes.Main", "Witness.Stop"),
    )
    yield Scene(
        f"{runtime}-hijacked",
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


_MONO_VALUES = _values(
    DEBIAN_MONO, lambda: DEBIAN_MONO.start(DEBIAN_MONO.compile(VALUES), options=["--debug=mdb-optimizations"])
)
SCENES = [
    *(scene for runtime in RUNTIMES for scene in _dotnet(runtime)),
    _MONO_VALUES,
    _mono(DEBIAN_MONO, "Generics"),
    _mono(Mono("6.12"), "Null"),
    _mono(Mono("5.14"), "Generics"),
]

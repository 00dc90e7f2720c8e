"""Building the programs to debug. Results are kept in the build folder, so treat them as read-only."""

import fcntl
import hashlib
import json
import shutil
from pathlib import Path

from .cli import run
from .places import BUILD, CACHE, PROGRAMS, require

REFERENCE = CACHE / "dotnet" / "reference"
RUNTIME_CONFIG = {
    "runtimeOptions": {
        "rollForward": "LatestMajor",
        "framework": {"name": "Microsoft.NETCore.App", "version": "7.0.0"},
    }
}


def build_once(name, inputs, options, make):
    """Gives the file `name` in a folder of its own, calling make(path) unless nothing has changed."""
    digest = hashlib.sha256(repr([str(item) for item in (*inputs, *options)]).encode())
    for path in inputs:
        digest.update(Path(path).read_bytes())
    folder = BUILD / "programs" / f"{name}-{digest.hexdigest()[:12]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder / name)
            (folder / ".complete").touch()
    return folder / name


def compile_c(*sources, name=None, flags=("-O0",), compiler="cc"):
    """A `name` that ends in .so makes a shared library."""
    name = name or Path(sources[0]).stem
    options = ["-g", "-pthread", "-Wall", "-Wextra", "-D_GNU_SOURCE", f"-I{PROGRAMS}", *flags]
    if name.endswith(".so"):
        options += ["-shared", "-fPIC"]
    command = [compiler, *sources, *options]
    return build_once(name, sources, command, lambda output: run([*command, "-o", output]))


def copy_of(program, folder):
    """The program in a new folder, with all that lay beside it, for a test to change."""
    return shutil.copytree(program.parent, folder) / program.name


def probe_library():
    return compile_c(PROGRAMS / "probe.c", name="libprobe.so")


def csc_command():
    sdk = require(CACHE / "dotnet" / "sdk")
    return [
        sdk / "dotnet",
        max(sdk.glob("sdk/*/Roslyn/bincore/csc.dll"), key=lambda path: path.stat().st_mtime),
    ]


def reference_options(folder=REFERENCE):
    return [f"-r:{path}" for path in sorted(require(folder).glob("*.dll"))]


def compile_csharp(
    *sources, name=None, optimize=True, debug="portable", flags=(), beside=(), against=REFERENCE
):
    """Gives an assembly that runs on every runtime, with libprobe.so and the files `beside` next to it.

    `debug` is "portable", "embedded" or None. `against` is the folder of assemblies to refer to.
    """
    name = name or Path(sources[0]).stem
    beside = [probe_library(), *beside]
    options = ["-nologo", "-unsafe", "-deterministic", "-optimize" + ("+" if optimize else "-"), *flags]
    options += reference_options(against)
    if debug:
        options.append(f"-debug:{debug}")

    def make(output):
        run([*csc_command(), *options, f"-out:{output}", *sources])
        output.with_suffix(".runtimeconfig.json").write_text(json.dumps(RUNTIME_CONFIG))
        for path in beside:
            shutil.copy(path, output.parent)

    return build_once(f"{name}.dll", [*sources, *beside], options, make)

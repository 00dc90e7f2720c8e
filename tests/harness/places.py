"""Where things are. Each place can be moved by an environment variable."""

import os
from pathlib import Path
from unittest import SkipTest


def _place(variable, default):
    return Path(os.environ.get(variable) or default).resolve()


ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = _place("JITSCOPE_BUILD", ROOT / "build")
CACHE = _place("JITSCOPE_CACHE", _place("XDG_CACHE_HOME", Path.home() / ".cache") / "jitscope")
JITSCOPE = BUILD / "bin" / "jitscope"
PLUGINS = BUILD / "lib" / "jitscope"
_SETTINGS = BUILD / "CMakeCache.txt"
IS_SANITIZED = _SETTINGS.exists() and "JITSCOPE_SANITIZE:BOOL=ON" in _SETTINGS.read_text()

# Tests that sample multiply their counts by this.
SCALE = int(os.environ.get("JITSCOPE_TEST_SCALE", "1"))


class Missing(SkipTest):
    """Something that a test needs is not on this machine. pytest skips the test; in CI that fails it."""


def require(path, remedy="run scripts/setup"):
    if not Path(path).exists():
        raise Missing(f"{path} is missing: {remedy}")
    return Path(path)


def nuget(package, version):
    """The folder of a package that scripts/setup fetched."""
    return require(CACHE / "nuget" / package.lower() / version)


def dotnet_pack(name, version):
    return nuget(f"Microsoft.NETCore.App.{name}", version)


def shared(relative):
    """A path in the optional folder of reference data, `shared`, which is beside the checkout or above it."""
    nearby = [parent / "shared" for parent in ROOT.parents if (parent / "shared" / relative).exists()]
    folder = _place("JITSCOPE_SHARED", nearby[0] if nearby else ROOT.parent / "shared")
    return require(folder / relative, "set JITSCOPE_SHARED to the reference data")

"""The .NET runtimes that scripts/setup installs, and the programs to run on them."""

import os
from dataclasses import dataclass

from .compilers import REFERENCE, compile_csharp
from .places import CACHE, PROGRAMS, require
from .process import Process

ROSLYN_VERSION = "4.11.0"  # as in scripts/setup.d/tests.sh


@dataclass(frozen=True)
class Runtime:
    major: int

    def __str__(self):
        return f"net{self.major}"

    @property
    def dotnet(self):
        return require(CACHE / "dotnet" / str(self.major) / "dotnet").resolve()

    @property
    def framework(self):
        """The folder with libcoreclr.so, the DAC, createdump and System.Private.CoreLib.dll."""
        return next((self.dotnet.parent / "shared" / "Microsoft.NETCore.App").iterdir())

    def command(self, assembly, *arguments):
        return [self.dotnet, assembly, *arguments]

    def start(self, assembly, *arguments, **options):
        return Process(
            self.command(assembly, *arguments), createdump=self.framework / "createdump", **options
        )


RUNTIMES = [Runtime(int(major)) for major in os.environ.get("JITSCOPE_TEST_RUNTIMES", "8 9 10").split()]
NET11 = Runtime(11)


def _sources(name):
    return [PROGRAMS / f"{part}.cs" for part in (name, "Probe", "Witness")]


def program(name, **options):
    """Builds tests/programs/NAME.cs. The options are those of `compile_csharp`."""
    return compile_csharp(*_sources(name), **options)


def roslyn_files():
    """The C# compiler's two assemblies and their PDBs."""
    packages = [CACHE / "nuget" / f"microsoft.codeanalysis.{name}" for name in ("common", "csharp")]
    folders = [require(package / ROSLYN_VERSION / "lib" / "net8.0") for package in packages]
    return [path for folder in folders for kind in ("dll", "pdb") for path in folder.glob(f"*.{kind}")]


def csharp_compiler(*options):
    """The assembly and arguments that make a runtime compile Frames.cs with Roslyn. See Compiler.cs."""
    files = roslyn_files()
    assembly = program(
        "Compiler", flags=[f"-r:{path}" for path in files if path.suffix == ".dll"], beside=files
    )
    return [assembly, *options, REFERENCE, *_sources("Frames")]

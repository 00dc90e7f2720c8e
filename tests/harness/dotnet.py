"""The .NET runtimes that scripts/setup installs, and the programs to run on them."""

import os
from dataclasses import dataclass

from .cli import run
from .compilers import REFERENCE, compile_csharp
from .places import CACHE, PROGRAMS, dotnet_pack, nuget, require
from .process import Process

ROSLYN_VERSION = "4.11.0"  # as in scripts/setup.d/tests.sh
CROSSGEN_VERSIONS = {9: "9.0.20", 10: "10.0.12", 11: "11.0.0"}  # as in gcinfo.sh and deploy.sh there

# Settings. With the first, what is not precompiled is optimized at once; with the second, everything is.
JIT_AT_ONCE = {"DOTNET_TieredCompilation": 0}
OPTIMIZED = {**JIT_AT_ONCE, "DOTNET_ReadyToRun": 0}
# Makes a loop ask for on-stack replacement on its tenth turn.
EAGER_OSR = {"DOTNET_TC_OnStackReplacement_InitialCounter": 10, "DOTNET_OSR_HitLimit": 1}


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

    def crossgen(self, inputs, output, *options, references=None):
        """Compiles assemblies to ReadyToRun, against the framework or else the folder `references`."""
        compiler = dotnet_pack("Crossgen2.linux-x64", CROSSGEN_VERSIONS[self.major]) / "tools" / "crossgen2"
        libraries = (references or self.framework) / "*.dll"
        run([compiler, *inputs, "-O", "-r", libraries, "-o", output, *options])
        return output

    def start(self, assembly, *arguments, **options):
        return Process(
            self.command(assembly, *arguments), createdump=self.framework / "createdump", **options
        )


RUNTIMES = [Runtime(int(major)) for major in os.environ.get("JITSCOPE_TEST_RUNTIMES", "8 9 10").split()]
NEWEST = RUNTIMES[-1]
NET11 = Runtime(11)


def _sources(name):
    return [PROGRAMS / f"{part}.cs" for part in (name, "Probe", "Witness")]


def program(name, **options):
    """Builds tests/programs/NAME.cs. The options are those of `compile_csharp`."""
    return compile_csharp(*_sources(name), **options)


def roslyn_files():
    """The C# compiler's two assemblies and their PDBs."""
    packages = [nuget(f"Microsoft.CodeAnalysis.{name}", ROSLYN_VERSION) for name in ("Common", "CSharp")]
    folders = [package / "lib" / "net8.0" for package in packages]
    return [path for folder in folders for kind in ("dll", "pdb") for path in folder.glob(f"*.{kind}")]


def csharp_compiler(*options):
    """The assembly and arguments that make a runtime compile Frames.cs with Roslyn. See Compiler.cs."""
    files = roslyn_files()
    assembly = program(
        "Compiler", flags=[f"-r:{path}" for path in files if path.suffix == ".dll"], beside=files
    )
    return [assembly, *options, REFERENCE, *_sources("Frames")]


def packed_library(platform, version, name="System.Private.CoreLib.dll"):
    """A ReadyToRun image from the runtime pack of any CPU."""
    return next(dotnet_pack(f"Runtime.{platform}", version).rglob(name))

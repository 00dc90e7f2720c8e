"""Store.cs, compiled, linked and stripped as `dotnet publish` does it, but without MSBuild."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS, compile_c, compile_csharp, dotnet_pack, nuget, run
from harness.compilers import build_once

SOURCE = Path(__file__).with_name("Store.cs")
VERSIONS = {8: "8.0.34", 9: "9.0.23", 10: "10.0.12", 11: "11.0.0"}  # as in scripts/setup.d/nativeaot.sh

STARTED_ASSEMBLIES = ["CoreLib", "StackTraceMetadata", "TypeLoader", "Reflection.Execution"]
SETTINGS = [
    "System.Diagnostics.Debugger.IsSupported=false",
    "System.Diagnostics.Tracing.EventSource.IsSupported=false",
    "System.Globalization.Invariant=true",
    "System.Resources.ResourceManager.AllowCustomResourceTypes=false",
    "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported=false",
    "System.Runtime.InteropServices.BuiltInComInterop.IsSupported=false",
    "System.Runtime.Serialization.EnableUnsafeBinaryFormatterSerialization=false",
    "System.StartupHookProvider.IsSupported=false",
]
# Each version has some of these.
LIBRARIES = [
    "libbootstrapper.o",
    "libRuntime.WorkstationGC.a",
    "libeventpipe-disabled.a",
    "libRuntime.VxsortDisabled.a",
    "libstandalonegc-disabled.a",
    "libSystem.Native.a",
    "libaotminipal.a",
    "libstdc++compat.a",
]


def assembly(changed=False):
    return compile_csharp(SOURCE, PROGRAMS / "Probe.cs", flags=["-define:CHANGED"] if changed else [])


@dataclass(frozen=True)
class Compiler:
    major: int
    cpu: str = "x64"

    def __str__(self):
        return f"net{self.major}" + ("" if self.cpu == "x64" else f"-{self.cpu}")

    @property
    def package(self):
        return nuget("runtime.linux-x64.Microsoft.DotNet.ILCompiler", VERSIONS[self.major])

    @property
    def ilc(self):
        """The compiler, which from .NET 9 on is itself a large NativeAOT program."""
        return self.package / "tools" / "ilc"

    @property
    def runtime_folders(self):
        if self.major < 10:
            return [self.package / "sdk", self.package / "framework"]
        pack = dotnet_pack(f"Runtime.NativeAOT.linux-{self.cpu}", VERSIONS[self.major])
        runtime = pack / "runtimes" / f"linux-{self.cpu}"
        return [runtime / "native", *runtime.glob("lib/*")]

    def tool(self, name):
        return name if self.cpu == "x64" else f"aarch64-linux-gnu-{name}"

    @property
    def export(self):
        return "DotNetRuntimeDebugHeader" if self.major < 11 else "DotNetRuntimeContractDescriptor"

    def compile(self, assembly, output, packs_data):
        options = [assembly, f"-o:{output}.o", "--targetos:linux", f"--targetarch:{self.cpu}", "-O", "-g"]
        options += ["--dehydrate"] if packs_data else []
        options += ["--stacktracedata" + (":lines" if self.major >= 11 else "")]
        options += ["--scanreflection", "--resilient", "--directpinvoke:System.Native"]
        options += ["--directpinvoke:libSystem.Native"] if self.major < 10 else []
        options += [f"--map:{output}.map.xml", f"--exportsfile:{output}.exports"]
        options += [
            f"--export-dynamic-symbol:{self.export}",
            "--generateunmanagedentrypoints:System.Private.CoreLib",
        ]
        options += ["--methodbodyfolding:generic"] if self.major >= 10 else []
        options += [f"--initassembly:System.Private.{name}" for name in STARTED_ASSEMBLIES]
        options += [f"--{kind}:{setting}" for setting in SETTINGS for kind in ("feature", "runtimeknob")]
        options += [f"-r:{folder}/*.dll" for folder in self.runtime_folders]
        run([self.ilc, *options], timeout=600)

    def link(self, output):
        libraries = [folder / name for name in LIBRARIES for folder in self.runtime_folders]
        options = [f"--version-script={output}.exports", "--export-dynamic", "--build-id=sha1", "--as-needed"]
        options += [
            "-rpath,$ORIGIN",
            "-z,relro",
            "-z,now",
            "--eh-frame-hdr",
            "--discard-all",
            "--gc-sections",
            f"-u,{self.export}",
        ]
        command = [self.tool("gcc"), f"{output}.o", "-o", output, *filter(Path.exists, libraries)]
        run([*command, "-gz=zlib", "-pie", "-pthread", "-lm", *(f"-Wl,{option}" for option in options)])
        objcopy = self.tool("objcopy")
        run([objcopy, "--only-keep-debug", output, f"{output}.dbg"])
        run([objcopy, "--strip-debug", "--strip-unneeded", f"--add-gnu-debuglink={output}.dbg", output])

    def make(self, assembly, output, packs_data=True):
        self.compile(assembly, output, packs_data)
        self.link(output)
        os.remove(f"{output}.o")
        # A managed call through a pointer takes its second bit for a flag.
        probe = compile_c(PROGRAMS / "probe.c", name="libprobe.so", flags=["-O0", "-falign-functions=16"])
        shutil.copy(probe, output.parent)
        (output.parent / "bare").mkdir()
        for name in (output.name, "libprobe.so"):
            os.link(output.parent / name, output.parent / "bare" / name)

    def build(self, changed=False):
        """Gives the stripped program. Beside it are Store.dbg and the compiler's Store.map.xml."""
        source = assembly(changed)
        return build_once(
            "Store",
            [source, PROGRAMS / "probe.c", __file__],
            [self],
            lambda output: self.make(source, output),
        )

    def bare(self, changed=False):
        """The same program in a folder without its symbols."""
        program = self.build(changed)
        return program.parent / "bare" / program.name


COMPILERS = [Compiler(major) for major in VERSIONS]
ARM64 = Compiler(10, "arm64")

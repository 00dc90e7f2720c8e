"""The builds of Mono that scripts/setup installs, and the programs to run on them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from .arm64 import Emulated, cross_compile, cross_probe_library, emulator
from .cli import run
from .compilers import build_once, compile_c, probe_library
from .places import CACHE, ROOT, require
from .process import Process, require_kernel_cores

MONO_PROGRAMS = ROOT / "tests" / "mono" / "programs"
RECORD_VARIABLES = ["--debug=mdb-optimizations"]
# Otherwise Mono's crash report runs whichever debugger it finds.
QUIET_CRASHES = {"MONO_DEBUG": "no-gdb-backtrace"}


def mono_sources(name):
    return [MONO_PROGRAMS / f"{part}.cs" for part in (name, "Probe", "Witness")]


@dataclass(frozen=True)
class Mono:
    """Release 6.8 is the distribution's, and the others are from conda-forge."""

    release: str
    collector: str = "sgen"
    embedded: bool = False

    def __str__(self):
        return f"{'lib' if self.embedded else ''}mono{self.release}-{self.collector}"

    @property
    def prefix(self):
        return Path("/usr") if self.release == "6.8" else require(CACHE / "conda" / f"mono-{self.release}")

    @property
    def original(self):
        """The runtime as it was installed. From conda-forge it has DWARF."""
        library = f"lib/libmono{self.collector}-2.0.so.1"
        return require(self.prefix / (library if self.embedded else f"bin/mono-{self.collector}"))

    @property
    def mcs(self):
        return require(self.prefix / "lib" / "mono" / "4.5" / "mcs.exe")

    @property
    def executable(self):
        """The program to run, in which the runtime has no symbols."""
        if not self.embedded:
            return self._stripped()
        library = self._stripped()
        flags = ["-O0", "-Wl,--no-as-needed", library, f"-Wl,-rpath,{library.parent}:{self.prefix / 'lib'}"]
        return compile_c(MONO_PROGRAMS / "host.c", flags=flags)

    def _stripped(self):
        if self.release == "6.8":
            return self.original

        def make(output):
            output.mkdir()
            run(["strip", "-o", output / self.original.name, self.original])
            # The runtime looks for its class library beside the folder that it is in.
            for name in ("lib", "etc"):
                (output.parent / name).symlink_to(self.prefix / name)

        identity = [self.original, self.original.stat().st_mtime]
        return build_once("bin", [], identity, make) / self.original.name

    def _libraries(self):
        return [probe_library(), compile_c(MONO_PROGRAMS / "faults.c", name="libfaults.so", flags=["-O2"])]

    def compile(self, *sources, flags=("-debug",)):
        """Gives an assembly from this release's mcs, with its .mdb file and the C libraries next to it."""
        libraries = self._libraries()

        def make(output):
            host = Mono(self.release)
            run([host.original, host.mcs, "-unsafe", *flags, f"-out:{output}", *sources])
            for path in libraries:
                shutil.copy(path, output.parent)

        return build_once(
            f"{Path(sources[0]).stem}.exe", [*sources, *libraries], [self.release, *flags], make
        )

    def program(self, name, **options):
        """Builds tests/mono/programs/NAME.cs. The options are those of `compile`."""
        return self.compile(*mono_sources(name), **options)

    def command(self, assembly, *arguments, options=()):
        return [self.executable, *options, assembly, *arguments]

    def start(self, assembly, *arguments, options=(), **process_options):
        return Process(self.command(assembly, *arguments, options=options), **process_options)

    def crash(self, folder, *arguments):
        """Runs Crash.cs in `folder`, and gives the core that the kernel wrote."""
        limit = ["prlimit", f"--core={require_kernel_cores()}"]
        run(
            [*limit, *self.command(self.program("Crash"), *arguments)],
            cwd=folder,
            env=QUIET_CRASHES,
            status=None,
        )
        return next(Path(folder).glob("core*"))


@dataclass(frozen=True)
class Arm64Mono(Mono):
    """Debian's, under qemu-user."""

    def __str__(self):
        return f"{super().__str__()}-arm64"

    @property
    def sysroot(self):
        return require(CACHE / "arm64" / "mono")

    @property
    def settings(self):
        return {"MONO_CFG_DIR": self.sysroot / "etc", **QUIET_CRASHES}

    @property
    def prefix(self):
        return self.sysroot / "usr"

    @property
    def executable(self):
        if not self.embedded:
            return self.original
        flags = ["-O0", "-Wl,--no-as-needed,--allow-shlib-undefined", self.original]
        return cross_compile(MONO_PROGRAMS / "host.c", flags=flags)

    def _libraries(self):
        faults = cross_compile(MONO_PROGRAMS / "faults.c", name="libfaults.so", flags=["-O2"])
        return [cross_probe_library(), faults]

    def _own_command(self, assembly, arguments, options):
        return super().command(assembly, *arguments, options=options)

    def command(self, assembly, *arguments, options=(), stub=None):
        settings = [f"{name}={value}" for name, value in self.settings.items()]
        return [
            "env",
            *settings,
            *emulator(self._own_command(assembly, arguments, options), self.sysroot, stub=stub),
        ]

    def start(self, assembly, *arguments, options=(), env=None, **process_options):
        env = {**self.settings, **(env or {})}
        command = self._own_command(assembly, arguments, options)
        return Emulated(command, sysroot=self.sysroot, env=env, **process_options)


DEBIAN_MONO = Mono("6.8")
ARM64_MONO = Arm64Mono("6.8")
MONO_RELEASES = [DEBIAN_MONO, Mono("6.12"), Mono("5.14"), Mono("4.8")]
MONO_VARIANTS = [
    Mono("6.8", "boehm"),
    Mono("6.8", embedded=True),
    Mono("6.8", "boehm", embedded=True),
    Mono("6.12", embedded=True),
]

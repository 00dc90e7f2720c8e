"""arm64 programs under qemu-user: their cores, and GDB on qemu's stub."""

import os
import resource
import signal
from dataclasses import dataclass
from pathlib import Path

from .cli import TIMEOUT, wait_until
from .compilers import build_once, compile_c
from .debuggers import MULTIARCH_GDB
from .places import CACHE, PROGRAMS, dotnet_pack, require
from .process import Process

QEMU = Path("/usr/bin/qemu-aarch64")
NEW_QEMU = CACHE / "conda" / "qemu" / "bin" / "qemu-execve-aarch64"
SYSROOT = Path("/usr/aarch64-linux-gnu")

_HOST_VERSION = "8.0.31"  # as in scripts/setup.d/arm64.sh
_ASSEMBLY_PLACEHOLDER = b"c3ab8ff13720e8ad9047dd39466b3c8974e592c2fa383d4a3960714caef0c4f2"


def cross_compile(*sources, **options):
    """`compile_c` for arm64."""
    return compile_c(*sources, compiler=require("/usr/bin/aarch64-linux-gnu-gcc"), **options)


def cross_probe_library():
    """Its return addresses are signed, as those of newer distributions' libraries are."""
    return cross_compile(PROGRAMS / "probe.c", name="libprobe.so", flags=["-mbranch-protection=standard"])


def overlay(sysroot):
    """qemu looks for a file in the sysroot and then on the host, but a debugger in just one place."""

    def make(folder):
        folder.mkdir()
        for entry in (*Path("/").iterdir(), *require(sysroot).iterdir()):
            if not entry.name.startswith("."):
                (folder / entry.name).unlink(missing_ok=True)
                (folder / entry.name).symlink_to(entry)

    return build_once("root", [], [sysroot], make)


def emulator(command, sysroot=SYSROOT, *, stub=None, qemu=QEMU):
    """The command line for qemu, which first waits for a debugger if given the socket `stub`."""
    # The architecture's own algorithm for signing addresses is slow to emulate.
    return [
        require(qemu),
        "-cpu",
        "max,pauth-impdef=on",
        "-L",
        sysroot,
        *(["-g", stub] if stub else []),
        *command,
    ]


class ForeignProgram:
    """Opens the cores of a program that has an `executable`, and whose files are under `root`."""

    def target(self, core):
        """jitscope's options."""
        return ["--core", core, "--exe", self.executable, "--sysroot", self.root]

    def examine(self, debugger, core, *commands, **options):
        """Runs a debugger's commands."""
        opening = debugger.pick(
            [f"set sysroot {self.root}", f"file {self.executable}", f"core-file {core}"],
            [
                f"platform select remote-linux --sysroot {self.root}",
                f"target create {self.executable} -c {core}",
            ],
        )
        said = debugger.run(*opening, *commands, **options)
        del said.outputs[: len(opening)]
        return said


class Emulated(Process, ForeignProgram):
    """An arm64 program under qemu-user.

    qemu cannot be attached to, so a program that is to be `debugged` waits for `debug` before it starts.
    """

    # qemu writes a core for only a few signals. A program that handles this one must choose another.
    fatal_signal = signal.SIGTRAP

    def __init__(self, command, *, sysroot=SYSROOT, debugged=False, wait=True, qemu=QEMU, **options):
        self.executable = Path(command[0])
        self.root = overlay(sysroot)
        words = emulator(command, sysroot, stub="stub" if debugged else None, qemu=qemu)
        super().__init__(words, wait=wait and not debugged, **options)

    @property
    def stub(self):
        """The socket on which qemu waits."""
        path = self.folder / "stub"
        wait_until(lambda: path.exists() or self.child.poll() is not None, "qemu does not listen")
        assert self.child.returncode is None, "qemu has ended"
        return path

    def debug(self, *commands, **options):
        """Runs GDB's commands from the program's first instruction. The program passes through its stops."""
        self.child.stdin.close()
        opening = [f"set sysroot {self.root}", f"target remote {self.stub}"]
        said = MULTIARCH_GDB.run(*opening, *commands, exe=self.executable, **options)
        del said.outputs[: len(opening)]
        return said

    def core(self, kind="qemu"):
        """qemu's own core, which ends the process and lists no files."""
        assert kind == "qemu"
        # .NET raises it again from a handler, which should not be on the stack that a test looks at.
        newest = max(int(task.name) for task in Path(f"/proc/{self.pid}/task").iterdir())
        receiver = newest if self.fatal_signal == signal.SIGQUIT else self.pid
        return self._kernel_core(lambda: os.kill(receiver, self.fatal_signal))

    def _kernel_core(self, end):
        limit = resource.prlimit(self.pid, resource.RLIMIT_CORE)[1]
        resource.prlimit(self.pid, resource.RLIMIT_CORE, (limit, limit))
        end()
        self.child.wait(TIMEOUT)
        return next(self.folder.glob("qemu_*.core"))


@dataclass(frozen=True)
class Arm64Runtime:
    major: int

    def __str__(self):
        return f"net{self.major}"

    @property
    def installation(self):
        return require(CACHE / "arm64" / f"dotnet-{self.major}")

    @property
    def framework(self):
        return next((self.installation / "shared" / "Microsoft.NETCore.App").iterdir())

    @property
    def env(self):
        # Without a limit the collector reserves 256 GB, and qemu keeps a record of every page.
        return {"DOTNET_ROOT": self.installation, "DOTNET_GCHeapHardLimit": "0x10000000"}

    def start(self, assembly, *arguments, env=None, machine=None, **options):
        """Under qemu-user, or else in a `Machine`."""
        command, env = [published(assembly), *arguments], {**self.env, **(env or {})}
        if machine:
            return machine.start(command, env=env, createdump=self.framework / "createdump")
        process = Emulated(command, env=env, **options)
        process.fatal_signal = signal.SIGQUIT
        return process


def published(assembly):
    """An arm64 program that runs the assembly, in a folder with all that lay beside that."""
    host = dotnet_pack("Host.linux-arm64", _HOST_VERSION) / "runtimes" / "linux-arm64" / "native" / "apphost"
    files = [
        *(path for path in sorted(assembly.parent.iterdir()) if path.name[0] != "."),
        cross_probe_library(),
    ]

    def make(output):
        for path in files:
            (output.parent / path.name).write_bytes(path.read_bytes())
        name = assembly.name.encode().ljust(len(_ASSEMBLY_PLACEHOLDER), b"\0")
        output.write_bytes(host.read_bytes().replace(_ASSEMBLY_PLACEHOLDER, name))
        output.chmod(0o755)

    return build_once(assembly.stem, [host, *files], [], make)


ARM64_RUNTIMES = [Arm64Runtime(major) for major in (8, 9, 10, 11)]

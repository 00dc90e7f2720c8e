"""A whole arm64 machine under qemu. It has no network, and sees the cache and the build folder read-only."""

import shlex
import signal
import stat
import tempfile
from pathlib import Path

from .arm64 import SYSROOT, ForeignProgram, overlay
from .cli import environment
from .places import BUILD, CACHE, require
from .process import Process

_MODULES = ["virtio_mmio", "netfs", "fscache", "9pnet", "9pnet_virtio", "9p"]
_DONE = "(command done)"
_BOOT = """#!/box/busybox sh
/box/busybox --install -s /box
export PATH=/box
mkdir -p /proc /sys /dev /tmp /dev/shm
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for module in {modules}; do insmod /box/$module.ko*; done
share() {{ mkdir -p "$2"; mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" $1 "$2"; }}
{mounts}
ulimit -c unlimited
stty -echo -onlcr
echo ready
while read -r command; do eval "$command" </dev/null; echo; echo "{done} $?"; done
"""


def _archive(files):
    """An initramfs, in cpio's "new ASCII" form. A file without contents is a folder."""
    archive = b""
    for number, (name, contents) in enumerate([*files.items(), ("TRAILER!!!", b"")]):
        mode = (stat.S_IFDIR if contents is None else stat.S_IFREG) | 0o755
        fields = [number + 1, mode, 0, 0, 1, 0, len(contents or b""), 0, 0, 0, 0, len(name) + 1, 0]
        for part in (
            f"070701{''.join(f'{field:08x}' for field in fields)}{name}\0".encode(),
            contents or b"",
        ):
            archive += part + bytes(-len(part) % 4)
    return archive


class Machine(Process):
    """Files have the paths that they have here, and those of `sysroot` are at the top. So `root` is the
    sysroot for its cores. Both sides can write to `exchange`."""

    def __init__(self, sysroot=SYSROOT):
        parts = require(CACHE / "arm64" / "machine")
        self.root = overlay(sysroot)
        self._scratch = tempfile.TemporaryDirectory(prefix="jitscope-machine-")
        self.exchange = Path(self._scratch.name)
        shares = {CACHE: CACHE, BUILD: BUILD, self.exchange: self.exchange}
        tops = (Path(sysroot) / name for name in ("usr", "lib", "etc"))
        shares = {**{top: Path("/", top.name) for top in tops if top.exists()}, **shares}
        words, mounts = [], []
        for number, (folder, place) in enumerate(shares.items()):
            is_writable = folder == self.exchange
            options = f"path={str(folder).replace(',', ',,')},readonly={'off' if is_writable else 'on'}"
            words += ["-fsdev", f"local,id=share{number},security_model=none,multidevs=remap,{options}"]
            words += ["-device", f"virtio-9p-device,fsdev=share{number},mount_tag=share{number}"]
            mounts.append(
                f"share share{number} {shlex.quote(str(place))} cache={'none' if is_writable else 'loose'}"
            )
        boot = _BOOT.format(modules=" ".join(_MODULES), mounts="\n".join(mounts), done=_DONE)
        tools = {f"box/{path.name}": path.read_bytes() for path in [*parts.glob("*.ko*"), parts / "busybox"]}
        (self.exchange / "initramfs").write_bytes(_archive({"box": None, **tools, "init": boot.encode()}))
        words += ["-kernel", next(parts.glob("vmlinuz-*")), "-initrd", self.exchange / "initramfs"]
        words += [
            "-append",
            "console=ttyAMA0 loglevel=0 panic=-1 mitigations=off cryptomgr.notests",
            "-no-reboot",
        ]
        words += ["-machine", "virt", "-cpu", "max,pauth-impdef=on,sve=off", "-m", "2G"]
        words += ["-nodefaults", "-display", "none", "-serial", "stdio"]
        super().__init__([require("/usr/bin/qemu-system-aarch64"), *words])

    def wait_asleep(self, tid):
        """It is the programs inside that stop."""

    def close(self):
        super().close()
        self._scratch.cleanup()

    def shell(self, line, status=0):
        """Runs a line in the machine's shell, and gives its output. The console is slow."""
        self.child.stdin.write(line.encode() + b"\n")
        said = []
        while not (latest := self.read_line()).startswith(_DONE):
            said.append(latest)
        assert status in (None, int(latest.removeprefix(_DONE))), (line, latest, said)
        return "\n".join(said).strip()

    def run(self, command, **options):
        """Runs a program, and gives its output."""
        output = self.exchange / "output"
        self.shell(f"{shlex.join(map(str, command))} >/tmp/output && cp /tmp/output {output}", **options)
        return output.read_text()

    def start(self, command, **options):
        return Guest(self, command, **options)


class Guest(ForeignProgram):
    """A program in the machine, with the interface of a Process."""

    def __init__(self, machine, command, *, env=None, createdump=None):
        self.machine = machine
        self.executable, self.root = Path(command[0]), machine.root
        self._createdump = createdump
        settings = {
            name: value for name, value in environment(env).items() if name.startswith(("DOTNET_", "MONO_"))
        }
        words = ["env", *(f"{name}={value}" for name, value in {**settings, **(env or {})}.items()), *command]
        machine.shell("rm -f /tmp/in /tmp/out; mkfifo /tmp/in /tmp/out; exec 3<>/tmp/in 4<>/tmp/out")
        self.pid = int(machine.shell(f"{shlex.join(map(str, words))} <&3 >&4 2>&4 & echo $!"))
        self.wait_ready()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.machine.shell(f"kill -9 {self.pid}; wait; rm -f {self.machine.exchange}/*.core", status=None)

    def wait_ready(self):
        said = self.machine.shell(
            """while read -r line; do echo "$line"; [ "${line% *}" = ready ] && break; done <&4"""
        )
        *self.lines, ready = said.split("\n")
        self.tid = int(ready.split()[1])
        self.machine.shell(f"until grep -q 'State:.S' /proc/{self.tid}/status; do :; done")

    def resume(self, wait=True):
        self.machine.shell("echo >&3")
        if wait:
            self.wait_ready()

    def core(self, kind):
        """ "kernel", which ends the program, or "createdump"."""
        if kind == "kernel":
            return self._kernel_core(f"kill -{signal.SIGSYS.value} {self.pid}")
        self.machine.run([self._createdump, "--withheap", "--name", "/tmp/core", self.pid])
        return self._fetch_core("createdump")

    def crash_core(self):
        return self._kernel_core("echo >&3")

    def _kernel_core(self, end):
        self.machine.shell(f"echo /tmp/core >/proc/sys/kernel/core_pattern; {end}; wait")
        return self._fetch_core("kernel")

    def _fetch_core(self, kind):
        """Writing straight to the host would take a request for each page."""
        path = self.machine.exchange / f"{kind}.core"
        self.machine.shell(f"dd if=/tmp/core of={path} bs=1M && rm /tmp/core")
        return path

"""A program that a test starts, and its cores."""

import os
import resource
import select
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .cli import TIMEOUT, environment, run, wait_until
from .places import Missing

CORE_KINDS = ["kernel", "gcore", "createdump"]


def only_child(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def require_kernel_cores():
    """Gives the limit on their size that may be set."""
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    limit = resource.getrlimit(resource.RLIMIT_CORE)[1]
    if not pattern.startswith("core") or limit != resource.RLIM_INFINITY:
        raise Missing("the kernel does not write cores here: sysctl kernel.core_pattern=core")
    return limit


class Process:
    """Starts `command` and, unless `wait` is false, waits for its first stop. Use it in a `with`.

    A program stops by printing "ready" or "ready TID" and reading a line, as probe_stop in probe.c does.
    It runs in `folder`, which goes away with it, and its cores with that.
    """

    def __init__(self, command, *, env=None, wait=True, createdump=None):
        self.command = [str(word) for word in command]
        self.folder = Path(tempfile.mkdtemp(prefix="jitscope-"))
        self.lines = []  # what the program printed before the latest stop, since the one before
        self.tid = None  # the thread that stopped
        self._createdump = createdump
        self._unread = b""
        self.child = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A killed runtime leaves its sockets in TMPDIR.
            env=environment({"TMPDIR": self.folder, **(env or {})}),
            cwd=self.folder,
            bufsize=0,
        )
        self.pid = self.child.pid
        try:
            if wait:
                self.wait_ready()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        with self.child:
            self.child.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def read_line(self):
        while b"\n" not in self._unread:
            assert select.select([self.child.stdout], [], [], TIMEOUT)[0], f"{self.command} is stuck"
            more = self.child.stdout.read(1 << 16)
            assert more, f"{self.command} ended with {self.child.wait()} after {self.lines[-20:]}"
            self._unread += more
        line, self._unread = self._unread.split(b"\n", 1)
        return line.decode()

    def wait_ready(self):
        self.lines = []
        while (words := (line := self.read_line()).split())[:1] != ["ready"]:
            self.lines.append(line)
        self.tid = int(words[1]) if words[1:] and words[1].isdigit() else self.pid
        self.wait_asleep(self.tid)

    def thread_state(self, tid):
        return Path(f"/proc/{self.pid}/task/{tid}/stat").read_text().rpartition(")")[2].split()[0]

    def wait_asleep(self, tid):
        wait_until(lambda: self.thread_state(tid) == "S", f"thread {tid} of {self.command} stays awake")

    def freeze(self):
        """Stops every thread, until SIGCONT."""
        os.kill(self.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    def shell_line_to_resume(self):
        """Does what `resume` does, from a debugger's shell. LLDB's has no redirection."""
        script = self.folder / "resume.sh"
        script.write_text(f"echo >/proc/{self.pid}/fd/0\n")
        return f"sh {script}"

    def resume(self, wait=True):
        """Lets the program leave its stop, and waits for the next."""
        self.child.stdin.write(b"\n")
        if wait:
            self.wait_ready()

    def finish(self):
        """Lets the program run to its end through any further stops, and gives its exit status."""
        self.child.communicate(timeout=TIMEOUT)
        return self.child.returncode

    def core(self, kind):
        """Writes a core of one of CORE_KINDS. The kernel's ends the process."""
        if kind == "kernel":
            # No runtime handles this signal, so the stacks stay as they are. Mono 6.12 does handle SIGSYS.
            return self._kernel_core(lambda: os.kill(self.pid, signal.SIGXFSZ))
        path = self.folder / f"{kind}.core"
        if kind == "gcore":
            run(["gdb", "-nx", "-batch", "--readnever", "-p", self.pid, "-ex", f"gcore {path}"])
        else:
            run([self._createdump, "--withheap", "--name", path, self.pid])
        self.wait_asleep(self.tid or self.pid)
        return path

    def crash_core(self):
        """Lets the program leave its stop and crash, and gives the kernel's core."""
        return self._kernel_core(lambda: self.resume(wait=False))

    def _kernel_core(self, end):
        limit = require_kernel_cores()
        resource.prlimit(self.pid, resource.RLIMIT_CORE, (limit, limit))
        end()
        self.child.wait(TIMEOUT)
        return next(self.folder.glob("core*")).rename(self.folder / "kernel.core")

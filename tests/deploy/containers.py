"""A root folder with a program in it, and running that in namespaces of its own."""

import re
import shutil
from pathlib import Path

from deployments import files_beside, place
from harness import Missing, Process, run
from harness.process import only_child

UNSHARE = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child"]
# The libraries are not where this machine has its own, so nothing can be found here by chance.
LIBRARIES = "opt/libraries"
_MOUNT = 'mount --bind "$0" "$0" && cd "$0" && mount -t proc proc proc && mount --rbind /dev dev'
# Process 1 ignores the signal that asks for a core, so a shell is that.
_INIT = ["/sh", "-c", '"$@"; exit', "sh"]
ENTER = {
    "pivot_root": f'{_MOUNT} && pivot_root . old && exec "$@"',
    "chroot": f'{_MOUNT} && exec chroot . "$@"',
}


def require_namespaces():
    if run([*UNSHARE, "true"], status=None).returncode:
        raise Missing("this user may not make namespaces")
    return UNSHARE


def _copy(source, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def make_root(root, program):
    """Puts the program's folder at /app, with the libraries that it needs."""
    place(files_beside(program), root / "app")
    for name in ("proc", "dev", "tmp", "old"):
        (root / name).mkdir()
    needs = run(["ldd", program, *program.parent.glob("libcoreclr.so")]).stdout
    for library in set(re.findall(r"=> (/\S+)", needs)):
        _copy(library, root / LIBRARIES / Path(library).name)
    (loader,) = set(re.findall(r"^\s+/(\S+ld-linux\S+)", needs, re.MULTILINE))
    _copy(f"/{loader}", root / loader)
    _copy("/bin/dash", root / "sh")
    return root


class Contained(Process):
    """A program in a namespace. `pid` and `tid` are as seen from outside."""

    def __init__(self, root, *command, how="pivot_root", env=None, user=None):
        require_namespaces()
        self.root = root
        inside = {"LD_LIBRARY_PATH": f"/{LIBRARIES}", "TMPDIR": "/tmp", **(env or {})}
        prefix = [*user.prefix, "TMPDIR=/tmp"] if user else []
        super().__init__([*prefix, *UNSHARE, "sh", "-c", ENTER[how], root, *_INIT, *command], env=inside)

    def wait_asleep(self, tid):
        self.pid = self.tid = only_child(only_child(self.child.pid))
        super().wait_asleep(self.tid)

    def core(self, kind):
        """The kernel writes it inside the root."""
        own_folder, self.folder = self.folder, self.root
        try:
            written = super().core(kind)
        finally:
            self.folder = own_folder
        return Path(shutil.move(written, own_folder))


def run_apart(debugger, commands, **target):
    """Gives all that the debugger says, from a PID namespace in which /proc is no help to it."""
    words = [*require_namespaces(), "--mount-proc", *debugger.command(commands, **target)]
    return run(words, env=debugger.env, merge=True).stdout

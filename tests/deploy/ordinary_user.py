"""Running jitscope, the debuggers and programs without root's privileges."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, Debugger, run
from harness.cli import AS_NOBODY, NOBODY


@dataclass(frozen=True)
class User:
    """Whoever runs the tests, or `nobody` in place of root, with a copy of jitscope in `home`."""

    home: Path

    def install(self):
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, self.home / part, symlinks=True)
        self.own(self.home)

    def own(self, folder):
        """Only folders change hands, since the files in them may be links to the cache's."""
        for path in [folder, *folder.rglob("*")]:
            if os.geteuid() == 0 and path.is_dir():
                os.chown(path, NOBODY, NOBODY)
        return folder

    def folder(self, name):
        (self.home / name).mkdir()
        return self.own(self.home / name)

    @property
    def prefix(self):
        """What goes before a command."""
        settings = ["env", f"--chdir={self.home}", f"HOME={self.home}", f"TMPDIR={self.home}"]
        return [*(AS_NOBODY if os.geteuid() == 0 else []), *settings]

    @property
    def program(self):
        return [*self.prefix, self.home / "bin" / "jitscope"]

    def jitscope(self, *arguments, **options):
        return run([*self.program, *arguments], **options)

    def debugger(self, original):
        user = self

        class Unprivileged(Debugger):
            def command(self, *arguments, **options):
                return [*user.program, *super().command(*arguments, **options)[1:]]

        return Unprivileged(original.name, original.kind, original.path.resolve())

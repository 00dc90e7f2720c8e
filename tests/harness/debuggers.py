"""GDB and LLDB in batch mode, behind one interface."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from .cli import run
from .places import CACHE, JITSCOPE, require

_GDB_MARK = "(next command)"


@dataclass(frozen=True)
class Transcript:
    """`transcript[i]` is what command i printed, and `text` is everything."""

    text: str
    opening: str
    outputs: list

    def __getitem__(self, index):
        return self.outputs[index]


@dataclass(frozen=True)
class Debugger:
    name: str
    kind: str  # "gdb" or "lldb"
    location: Path

    def __str__(self):
        return self.name

    @property
    def path(self):
        return require(self.location)

    @functools.cached_property
    def version(self):
        """The major version."""
        return int(re.search(r" (\d+)\.\d", run([self.path, "--version"]).stdout)[1])

    @property
    def env(self):
        """Makes `jitscope gdb` or `jitscope lldb` choose this debugger."""
        return {f"JITSCOPE_{self.kind.upper()}": self.path}

    def pick(self, gdb, lldb):
        return gdb if self.kind == "gdb" else lldb

    @property
    def backtrace_all(self):
        return self.pick("thread apply all bt", "bt all")

    @property
    def start(self):
        """The command that launches the program. With nothing to read, it passes through its stops."""
        return self.pick("run", "process launch -i /dev/null")

    def break_at(self, function):
        return self.pick(f"break {function}", f"breakpoint set -n {function}")

    def pass_signal(self, name):
        return self.pick(
            f"handle {name} nostop noprint pass", f"process handle {name} -s false -n false -p true"
        )

    def command(self, commands, *, launch=None, pid=None, core=None, exe=None, plugin=True):
        """The command line for `run`."""
        words = [JITSCOPE, self.kind] if plugin else [self.path]
        if self.kind == "gdb":
            words += ["-nx", "-batch", "-iex", "set breakpoint pending on"]
            for command in commands:
                words += ["-ex", rf"echo \n{_GDB_MARK}\n", "-ex", command]
        else:
            words += ["--no-lldbinit", "--batch", "--no-use-colors"]
            # Containers forbid turning it off, and LLDB then refuses to launch.
            words += ["-O", "settings set target.disable-aslr false"]
            for command in commands:
                words += ["-o", command]
        if launch:
            return [*words, self.pick("--args", "--"), *launch]
        if exe:
            words.append(exe)
        if pid:
            words += ["-p", pid]
        if core:
            words += ["-c", core]
        return words

    def run(self, *commands, launch=None, pid=None, core=None, exe=None, plugin=True, env=None, **options):
        """Runs `commands` on a program to launch (a command line), a process or a core; gives a Transcript.

        LLDB gives up at the first command that fails. Other options are those of `cli.run`.
        """
        words = self.command(commands, launch=launch, pid=pid, core=core, exe=exe, plugin=plugin)
        text = run(words, env={**self.env, **(env or {})}, merge=True, **options).stdout
        parts, rest = [], text
        for command in commands:
            part, _, rest = rest.partition(self.pick(f"\n{_GDB_MARK}\n", f"(lldb) {command}\n"))
            parts.append(part)
        parts.append(rest)
        return Transcript(text, parts[0], parts[1:])


DEBUGGERS = [
    Debugger("gdb", "gdb", Path("/usr/bin/gdb")),
    Debugger("lldb", "lldb", CACHE / "apt" / "lldb" / "bin" / "lldb"),
    Debugger("gdb_new", "gdb", CACHE / "conda" / "gdb" / "bin" / "gdb"),
    Debugger("lldb_new", "lldb", CACHE / "conda" / "lldb" / "bin" / "lldb"),
]

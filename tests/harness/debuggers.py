"""GDB and LLDB in batch mode, behind one interface."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from .cli import run
from .frames import parse_backtrace
from .places import CACHE, JITSCOPE, PLUGINS, require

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

    @property
    def plugin(self):
        return PLUGINS / self.pick("jitscope-gdb.py", "libjitscope-lldb.so")

    @property
    def load_plugin(self):
        return self.pick(f"source {self.plugin}", f"plugin load {self.plugin}")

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

    def select_frame(self, level):
        return self.pick(f"frame {level}", f"frame select {level}")

    def select_functions(self, *patterns, **target):
        """For each pattern, the command that selects the innermost frame whose function it matches.

        The levels depend on whether the C library has inlined frames, so this runs the debugger once.
        """
        names = [frame.function or "" for frame in parse_backtrace(self.run("bt", **target)[0])]
        levels = (next(i for i, name in enumerate(names) if re.search(each, name)) for each in patterns)
        return [*map(self.select_frame, levels)]

    def select_thread(self, number):
        return self.pick(f"thread {number}", f"thread select {number}")

    def show(self, variable):
        return self.pick(f"print {variable}", f"frame variable {variable}")

    def shell(self, line):
        return self.pick(f"shell {line}", f"platform shell --host -- {line}")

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
GDB, LLDB, NEW_GDB, NEW_LLDB = DEBUGGERS
GDBS, LLDBS = [GDB, NEW_GDB], [LLDB, NEW_LLDB]
MULTIARCH_GDB = Debugger("gdb_multiarch", "gdb", Path("/usr/bin/gdb-multiarch"))
# For other CPUs. The newest GDB is built for x86-64 alone.
MULTIARCH_DEBUGGERS = [MULTIARCH_GDB, *LLDBS]

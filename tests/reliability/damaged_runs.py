"""Running every command on a core that may be damaged."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import JITSCOPE, compile_c, jitscope, run, tool
from harness.arm64 import Emulated
from harness.cores import CoreFile
from harness.places import IS_SANITIZED

# The limit on time is of the processor's, so that a busy machine does not fail a test.
TIME_LIMIT = ["prlimit", "--core=0", f"--cpu={40 if IS_SANITIZED else 10}"]
MEMORY_LIMIT = 1 << 30
LIMITS = TIME_LIMIT if IS_SANITIZED else [*TIME_LIMIT, f"--data={MEMORY_LIMIT}"]
DEBUGGER_LIMITS = ["prlimit", "--core=0", "--cpu=60"]
FRAMES_LOOKED_AT = 32


def peak_memory(command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1, 2)
    return usage.ru_maxrss * 1024


class Subject:
    """The core of a scene."""

    def __init__(self, scene, process):
        is_foreign = isinstance(process, Emulated)
        path = process.core("qemu" if is_foreign else "kernel")
        self._target = process.target(path) if is_foreign else ["--core", path]
        self.core, self._scene = CoreFile(path), scene
        whole, self._made = path.with_suffix(".whole"), path.with_suffix(".made")
        jitscope("snapshot", "-o", whole, *self._target)
        self._commands = self.commands_for(scene, str(whole), str(self._made))

    @staticmethod
    def commands_for(scene, whole_snapshot, new_snapshot):
        return [
            ["status"],
            ["stack", "--registers"],
            ["gcinfo"],
            ["gcinfo", scene.methods],
            ["disasm", "--gc", scene.methods],
            ["unwindinfo", scene.methods],
            ["asmdiff", *scene.pair],
            ["asmdiff", whole_snapshot, "--top", "all"],
            ["snapshot", "-o", new_snapshot],
        ]

    def reads(self):
        log = self.core.path.with_suffix(".reads")
        run([tool("mock_debugger"), *self._target, "--reads", log, *map(shlex.join, self._commands)])
        return log.read_text()

    def run_all(self, as_json, is_whole=False):
        """Gives all that was printed."""
        said = [run([*LIMITS, tool("mock_debugger"), *self._target]).stdout]
        self._made.unlink(missing_ok=True)
        for command in self._commands:
            words = [*LIMITS, JITSCOPE, *command, *self._target, *["--json"] * as_json]
            result = run(words, status=None)
            report = f"{shlex.join(result.args)}\nended with {result.returncode}\n{result.stderr[-4000:]}"
            has_failed = result.returncode not in ((0, 1) if command[0] == "asmdiff" else (0,))
            if has_failed:
                assert result.returncode == 2 and result.stderr.startswith("jitscope: "), report
                assert not is_whole, report
            elif as_json:
                json.loads(result.stdout)
            # The limit also counts what is reserved for a false size and never used.
            if "out of memory" in result.stdout + result.stderr:
                assert peak_memory([*TIME_LIMIT, *result.args[len(LIMITS) :]]) < MEMORY_LIMIT, report
            said.append(result.stdout + result.stderr)
        if self._made.exists():
            # What was saved can be read.
            run([*LIMITS, JITSCOPE, "asmdiff", self._made, self._made])
        return said

    def debug(self, debugger, program):
        """Shows the backtraces and every frame's variables, runs jitscope's commands, and gives the text."""
        commands = [debugger.backtrace_all, "jitscope status", "gcinfo --all"]
        for level in range(FRAMES_LOOKED_AT):
            commands += debugger.pick([f"frame {level}", "info locals"], [f"frame select {level}", "v"])
        commands += [f"jitscope disasm --gc {self._scene.pair[0]}", "jitscope help status"]
        target = {"core": self.core.path, "exe": program}
        if debugger.kind == "lldb":
            # Otherwise LLDB gives up at the first command that fails.
            script = self.core.path.with_suffix(".lldb")
            script.write_text("\n".join(commands) + "\n")
            commands = [f"command source --stop-on-error false {script}"]
        words = [*DEBUGGER_LIMITS, *debugger.command(commands, **target)]
        result = run(words, env={**debugger.env, **sanitizer_for_a_debugger()}, merge=True, status=None)
        said = result.stdout
        assert result.returncode in (0, 1) and "usage: jitscope status" in said, said[-4000:]
        assert not re.search("Python Exception|Traceback|internal-error", said), said[-4000:]
        return said


def sanitizer_for_a_debugger():
    """A sanitized plugin needs ASan to be in the debugger from its start. Debuggers leak by themselves."""
    if not IS_SANITIZED:
        return {}
    library = run(["cc", "-print-file-name=libasan.so"]).stdout.strip()
    remedy = compile_c(Path(__file__).with_name("no_dlerror.c"), name="no_dlerror.so")
    return {"LD_PRELOAD": f"{library} {remedy}", "LSAN_OPTIONS": "detect_leaks=0"}

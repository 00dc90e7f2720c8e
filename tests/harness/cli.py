"""Running programs to their end."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import time

from .places import BUILD, JITSCOPE

TIMEOUT = 180
NOBODY = 65534
# What goes before a command that root runs for an ordinary user.
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
# A sanitizer's own exit status is 1, which is also asmdiff's for a difference.
SANITIZERS = {
    "ASAN_OPTIONS": "exitcode=99:hard_rss_limit_mb=2000",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


def environment(additions=None):
    """This process's environment, without what would make results depend on the user or the network."""
    unwanted = ("DOTNET_", "COMPlus_", "MONO_", "DEBUGINFOD_", "PYTHON")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    added = {name: str(value) for name, value in (additions or {}).items()}
    return {**SANITIZERS, **kept, "LC_ALL": "C.UTF-8", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", **added}


def run(command, *, status=0, env=None, input=None, cwd=None, timeout=TIMEOUT, merge=False):
    """Gives a CompletedProcess with text output. `status` is the exit status required, or None for any.

    `env` adds to the environment, and `merge` sends standard error to standard output.
    """
    command = [str(word) for word in command]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if merge else subprocess.PIPE,
        env=environment(env),
        cwd=cwd,
        encoding="utf-8",
        errors="backslashreplace",
        start_new_session=True,
    ) as child:
        try:
            stdout, stderr = child.communicate(input, timeout)
        except BaseException as interruption:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            if not isinstance(interruption, subprocess.TimeoutExpired):
                raise
            said = (interruption.stdout or b"").decode(errors="backslashreplace")
            raise AssertionError(f"{shlex.join(command)}\nran over {timeout} s\n{said[-4000:]}") from None
    assert status in (None, child.returncode), (
        f"{shlex.join(command)}\nended with {child.returncode}, not {status}\n{stdout[-4000:]}{stderr or ''}"
    )
    return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)


def wait_until(condition, complaint="the wait was in vain"):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, complaint
        time.sleep(0.002)


def jitscope(*arguments, **options):
    """Runs the built jitscope. The options are those of `run`."""
    return run([JITSCOPE, *arguments], **options)


def jitscope_json(*arguments, **options):
    return json.loads(jitscope(*arguments, "--json", **options).stdout)


def tool(name):
    """The program built from tests/tools/NAME.c."""
    return BUILD / "tests" / name


def exports(library):
    listing = run(["nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols", library])
    return set(listing.stdout.splitlines())

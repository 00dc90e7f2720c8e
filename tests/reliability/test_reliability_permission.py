"""A denied ptrace names its cause and the remedy. tests/unit/test_refusal.c has Yama."""

import os
import re
import sys
from pathlib import Path

from harness import JITSCOPE, Missing, Process, run
from system_calls import injecting, strace

WAITING = ["sh", "-c", "echo ready; read line"]
NOBODY = 65534
# It may still read the build, wherever that is.
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
AS_NOBODY += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
ORDINARY = AS_NOBODY if os.geteuid() == 0 else []


def refusal(pid, before=()):
    said = run([*before, JITSCOPE, "stack", "--pid", pid], status=2).stderr
    assert said.startswith(f"jitscope: cannot attach to process {pid}: ")
    return said


def test_another_user():
    if not ORDINARY and os.stat("/proc/1").st_uid != 0:
        raise Missing("there is no process of root's")
    with Process(WAITING) as process:
        said = refusal(process.pid if ORDINARY else 1, ORDINARY)
    assert "belongs to user 0" in said and "sudo" in said


def test_a_process_that_is_not_dumpable():
    script = "import ctypes; ctypes.CDLL(None).prctl(4, 0); print('ready', flush=True); input()"
    with Process([*ORDINARY, sys.executable, "-c", script]) as process:
        assert "privileges that jitscope lacks; run jitscope with sudo" in refusal(process.pid, ORDINARY)


def test_a_process_that_is_traced_already():
    with Process([*strace("-D", "-o", "/dev/null"), *WAITING]) as process:
        tracer = re.search(r"TracerPid:\t(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
        assert f"debugged by process {tracer};" in refusal(process.pid)


def test_root_in_a_container_without_the_capability():
    contained = ["unshare", "--map-root-user", "setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-all"]
    if run([*contained, "true"], status=None).returncode:
        raise Missing("this user may not make namespaces")
    with Process(WAITING) as process:
        said = refusal(process.pid, contained)
    assert "--cap-add SYS_PTRACE" in said and "sudo" not in said


def test_a_filter_of_system_calls():
    with Process(WAITING) as process:
        said = refusal(process.pid, injecting("ptrace", "error=EPERM"))
    # Where Yama forbids it too, that comes first.
    assert "seccomp=unconfined" in said or "ptrace_scope" in said


def test_itself():
    said = run(["sh", "-c", 'exec "$0" stack --pid $$', JITSCOPE], status=2).stderr
    assert "jitscope itself" in said

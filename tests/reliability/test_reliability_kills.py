"""Killing jitscope harms neither the process that it looks at nor the file that it writes."""

import os
import signal
import sys
from pathlib import Path

import pytest

from harness import (
    JITSCOPE,
    NEWEST,
    PROGRAMS,
    ROOT,
    Process,
    compile_c,
    jitscope,
    program,
    run,
    wait_until,
)
from harness.cli import NOBODY
from harness.mono import DEBIAN_MONO
from system_calls import injecting, killed_at, moments
from thread_states import is_left_running, statuses

FORMER = b"the former contents"
# The calls that matter, and how many to try beside the first and the last.
ATTACHING = {"ptrace": 6, "waitid": 2, "pread64": 1}
SAVING = {"clone": 0, "wait4": 0, "write": 0}
LAUNCHING = {"ptrace": 2, "sendto": 0, "pwrite64": 0, "clone": 0}


class Output:
    """A file that exists, alone in its folder."""

    def __init__(self, folder):
        folder.mkdir()
        self.path = folder / "the é.snap"
        self.path.write_bytes(FORMER)

    def check(self):
        """True if the file was replaced. It then gets its former contents again."""
        assert os.listdir(self.path.parent) == [self.path.name]
        if self.path.read_bytes() == FORMER:
            return False
        jitscope("asmdiff", self.path, self.path)
        self.path.write_bytes(FORMER)
        return True


@pytest.fixture
def output(tmp_path):
    return Output(tmp_path / "out")


def assert_running(process):
    assert is_left_running(process)


def kill_everywhere(command, tmp_path, calls, check):
    """`run` returns once all that jitscope started has closed its output, so that nothing is under way."""
    chosen = moments(command, tmp_path / "calls", calls)
    killed = 0
    for moment in chosen:
        killed += run([*killed_at(*moment), *command], status=None).returncode == -signal.SIGKILL
        check()
    # The count of some calls differs by run.
    assert killed > len(chosen) / 2
    print(f"killed at {killed} moments")


def test_stack_loses_no_signal(tmp_path):
    storm = compile_c(Path(__file__).with_name("signal_storm.c"), PROGRAMS / "probe.c")
    with Process([storm]) as process:
        command = [JITSCOPE, "stack", "--pid", process.pid]
        kill_everywhere(command, tmp_path, {"ptrace": 16, "waitid": 8}, lambda: assert_running(process))
        assert process.finish() == 0


def test_stack_of_a_process_that_keeps_collecting(tmp_path):
    with NEWEST.start(program("Busy")) as process:
        command = [JITSCOPE, "stack", "--pid", process.pid]
        kill_everywhere(command, tmp_path, ATTACHING, lambda: assert_running(process))
        assert process.finish() == 0


@pytest.fixture(params=["dotnet", "mono"])
def sample(request):
    if request.param == "mono":
        return DEBIAN_MONO.command(DEBIAN_MONO.program("Scenes"), "Plain")
    return NEWEST.command(program("Demo"))


def test_snapshot_of_a_stopped_process_changes_no_byte(sample, output, tmp_path):
    with Process(sample) as process:
        os.kill(process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        digest = [sys.executable, ROOT / "tests" / "dotnet" / "memory_digest.py", process.pid]
        before, replaced = run(digest).stdout, []
        command = [JITSCOPE, "snapshot", "-o", output.path, "--pid", process.pid]
        kill_everywhere(command, tmp_path, {**ATTACHING, **SAVING}, lambda: replaced.append(output.check()))
        assert set(replaced) == {False, True}
        assert run(digest).stdout == before
        assert all("State:\tT" in status for status in statuses(process))
        os.kill(process.pid, signal.SIGCONT)
        assert process.finish() == 0


def test_snapshot_of_a_command(sample, output, tmp_path):
    story = tmp_path / "story"
    script = 'echo began >"$0"; "$@" >/dev/null; echo ended $? >>"$0"'
    stories = set()

    def check():
        output.check()
        stories.add(story.read_text() if story.exists() else "")
        story.unlink(missing_ok=True)

    command = [JITSCOPE, "snapshot", "-o", output.path, "--", "sh", "-c", script, story, *sample]
    kill_everywhere(command, tmp_path, LAUNCHING, check)
    assert stories == {"", "began\nended 0\n"}


@pytest.fixture(scope="module")
def process():
    with NEWEST.start(program("Demo")) as started:
        yield started


@pytest.fixture
def snapshot(process, output):
    return [JITSCOPE, "snapshot", "-o", output.path, "--pid", process.pid]


def test_killing_the_whole_group_while_the_file_has_two_names(snapshot, output):
    # With -DDD strace is in a session of its own, and the process is jitscope.
    pause = injecting("/^rename", "delay_enter=500ms", "-f", "-DDD")
    with Process(["setsid", *pause, *snapshot], wait=False) as saving:
        wait_until(lambda: len(os.listdir(output.path.parent)) > 1, "the file never had a second name")
        os.killpg(saving.pid, signal.SIGKILL)
        assert saving.finish() == -signal.SIGKILL
    assert output.check()


@pytest.mark.parametrize("call", ["fsync", "/^rename"])
def test_killing_the_child_that_writes(snapshot, output, call):
    result = run([*injecting(call, "signal=KILL", "-f"), *snapshot], status=2)
    assert f"cannot write {output.path}" in result.stderr
    assert not output.check()


@pytest.mark.parametrize("call", ["fsync", "/^rename"])
def test_a_full_disk(snapshot, output, call):
    assert "No space" in run([*injecting(call, "error=ENOSPC", "-f"), *snapshot], status=2).stderr
    assert not output.check()


@pytest.mark.parametrize(("call", "error"), [("linkat", "EPERM"), ("clone", "EAGAIN")])
def test_saving_without_links_or_children(snapshot, output, call, error):
    output.path.chmod(0o640)
    owner = os.geteuid() or NOBODY
    os.chown(output.path, owner, -1)
    run([*injecting(call, f"error={error}", "-f"), *snapshot])
    assert (output.path.stat().st_mode & 0o777, output.path.stat().st_uid) == (0o640, owner)
    assert output.check()

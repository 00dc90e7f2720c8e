"""A large process is captured by two threads, and gives the file that one would write."""

import os
import re

import pytest

from harness import JITSCOPE, NEWEST, require, run
from harness.mono import DEBIAN_MONO
from harness.sized import chain


@pytest.mark.parametrize("host", [NEWEST, DEBIAN_MONO], ids=str)
def test_one_processor_and_two_give_one_file(host, tmp_path):
    processors = [str(number) for number in os.sched_getaffinity(0)]
    strace = [require("/usr/bin/strace"), "-e", "trace=/^clone"]
    with host.start(chain(3000)) as process:
        for count in (1, 2):
            watched = [*strace, "taskset", "-c", ",".join(processors[:count])]
            said = run([*watched, JITSCOPE, "snapshot", "-o", tmp_path / str(count), "--pid", process.pid])
            assert said.stderr.count("CLONE_THREAD") == len(processors[:count]) - 1
            assert int(re.search(r"saved (\d+) methods", said.stdout)[1]) > 3000
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()

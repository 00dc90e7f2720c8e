"""The roots of frames stopped at random, against the DAC's GetStackReferences."""

import os
import random
import signal
import time
from collections import Counter

import pytest

from dac_roots import churn_program, compare_report
from harness import OPTIMIZED, SCALE, jitscope_json, run, tool

FRAMES = 600 * SCALE
MODES = {
    "tiered": {},
    "optimized": OPTIMIZED,
    "unoptimized_server": {"DOTNET_TC_CallCounting": 0, "DOTNET_gcServer": 1},
}


def compare_stop(process, runtime, counts):
    report = jitscope_json("gcinfo", "--pid", process.pid)
    compare_report(report, run([tool("dac_roots"), process.pid]).stdout, runtime, counts)


@pytest.mark.parametrize("mode", MODES)
def test_roots_equal_the_dacs(runtime, mode):
    counts = Counter()
    with runtime.start(churn_program(), env=MODES[mode]) as process:
        while counts["equal"] < FRAMES:
            time.sleep(random.uniform(0.005, 0.03))
            process.freeze()
            compare_stop(process, runtime, counts)
            os.kill(process.pid, signal.SIGCONT)
            assert counts["frames"] < 3 * FRAMES, counts
    print(runtime, mode, dict(counts))
    assert counts["roots"] > FRAMES
    assert counts["not judged"] < FRAMES / 100
    # A thread has no callers in the one instruction that jumps to a handler.
    assert counts["cut short"] <= SCALE

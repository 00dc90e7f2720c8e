"""arm64 .NET on a whole machine: the cores that users have, and the runtime's own DAC as an oracle."""

import random
import time
from collections import Counter

import pytest

from dac_roots import churn_program, compare_report
from emulated import usually_on
from harness import (
    CACHE,
    ROOT,
    SCALE,
    assert_all_complete,
    at,
    frames_of,
    jitscope_json,
    parse_backtrace,
    program,
    require,
    stack_threads,
)
from harness.arm64 import cross_compile
from harness.expectations import assert_stack
from known_roots import SOURCE, check_objects, roots_program

REGISTERS = [*(f"x{number}" for number in range(31)), "sp"]
ROOTS = [at("Shop.Roots.Post", SOURCE, "post")]


def dac_tool(name):
    """tests/tools/NAME.c for arm64, with just the part of jitscope that reads a process."""
    core, jansson = ROOT / "core", require(CACHE / "arm64" / "jansson" / "usr")
    parts = {
        "target": "process tracer refusal proc_status target memory",
        "isa": "registers",
        "support": "arena buffer error map shortage text vector",
    }
    sources = [ROOT / "tests" / "tools" / f"{name}.c", ROOT / "tests" / "support" / "dac.c"]
    sources.append(ROOT / "tests" / "arm64" / "no_modules.c")
    sources += [core / folder / f"{each}.c" for folder, names in parts.items() for each in names.split()]
    folders = [core, core / "include", ROOT / "tests" / "support"]
    flags = [
        *(f"-I{folder}" for folder in folders),
        "-idirafter",
        jansson / "include",
        "-ffunction-sections",
        "-Wl,--gc-sections",
    ]
    return cross_compile(*sources, flags=[*flags, jansson / "lib" / "aarch64-linux-gnu" / "libjansson.a"])


@pytest.fixture(scope="module")
def stopped(runtime, machine):
    """A program, and its cores by their kinds."""
    with runtime.start(roots_program(), "Objects", machine=machine) as process:
        yield process, {kind: process.core(kind) for kind in ("createdump", "kernel")}


@usually_on(10)
@pytest.mark.parametrize("kind", ["createdump", "kernel"])
def test_stacks_and_roots(stopped, kind):
    process, cores = stopped
    threads = stack_threads(*process.target(cores[kind]))
    assert_all_complete(threads)
    assert_stack(frames_of(threads[process.pid]), ROOTS)
    check_objects(jitscope_json("gcinfo", *process.target(cores[kind])))


@usually_on(10)
@pytest.mark.parametrize("kind", ["createdump", "kernel"])
def test_debuggers(stopped, kind, debugger):
    process, cores = stopped
    said = process.examine(debugger, cores[kind], "bt", "gcinfo --all")
    assert_stack(parse_backtrace(said[0]), ROOTS)
    assert 'title = string "Invoice 7"' in said[1]


@usually_on(8)
@pytest.mark.parametrize("how", ["null-reference", "overflow"])
def test_crash(runtime, machine, how):
    with runtime.start(program("Crash"), how, machine=machine) as process:
        thread = stack_threads(*process.target(process.crash_core()))[process.pid]
    assert thread["end"] == "outermost"
    assert_stack(frames_of(thread), [at("Crash.Die", "Crash.cs", how), at("Crash.Main", "Crash.cs", "main")])


@usually_on(9, 11)
def test_roots_equal_the_dacs(runtime, machine):
    counts = Counter()
    with runtime.start(churn_program(), machine=machine) as process:
        while counts["equal"] < 15 * SCALE:
            time.sleep(random.uniform(0.5, 1))
            machine.shell(f"kill -STOP {process.pid}")
            report = jitscope_json("gcinfo", *process.target(process.core("createdump")))
            compare_report(
                report, machine.run([dac_tool("dac_roots"), process.pid]), runtime, counts, REGISTERS
            )
            machine.shell(f"kill -CONT {process.pid}")
            assert counts["frames"] < 200 * SCALE, counts
    print(runtime, dict(counts))
    assert counts["roots"] > 0

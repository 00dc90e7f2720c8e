"""What is missing or wrong costs only what depends on it, and is named."""

import os
import random
import shutil
import struct

import pytest

from harness import (
    NEWEST,
    SCALE,
    Runtime,
    copy_of,
    frames_of,
    jitscope,
    parse_backtrace,
    parse_threads,
    program,
    stack_threads,
)
from harness.cores import CoreFile
from harness.expectations import DEMO, DEMO_WITHOUT_LINES, assert_stack


def demo_frames(runtime, assembly):
    """The frames, and all that `jitscope stack` says."""
    with runtime.start(assembly) as process:
        result = jitscope("stack", "--pid", process.pid)
        return frames_of(stack_threads("--pid", process.pid)[process.tid]), result.stdout + result.stderr


def test_embedded_pdb(runtime):
    assembly = program("Demo", debug="embedded")
    assert not assembly.with_suffix(".pdb").exists()
    assert_stack(demo_frames(runtime, assembly)[0], DEMO)


def test_assembly_built_without_a_pdb(runtime):
    assert_stack(demo_frames(runtime, program("Demo", debug=None))[0], DEMO_WITHOUT_LINES)


def private_demo(folder, pdb):
    """A build whose PDB is nowhere else, not even where the compiler wrote it, but `pdb` stands for it."""
    assembly = copy_of(program("Demo", flags=[f"-pathmap:{program('Demo').parents[1]}=/nowhere"]), folder)
    path = assembly.with_suffix(".pdb")
    if pdb == "missing":
        path.unlink()
    elif pdb == "mismatched":
        shutil.copy(program("Demo", optimize=False).with_suffix(".pdb"), path)
    else:
        os.truncate(path, 100)
    return assembly


@pytest.mark.parametrize("pdb", ["missing", "mismatched", "truncated"])
def test_bad_pdb_costs_only_the_lines(runtime, pdb, tmp_path):
    frames, said = demo_frames(runtime, private_demo(tmp_path / "app", pdb))
    assert_stack(frames, DEMO_WITHOUT_LINES)
    assert "Demo.pdb" in said or pdb == "missing"


def test_bad_pdb_in_a_debugger(debugger, tmp_path):
    with NEWEST.start(private_demo(tmp_path / "app", "mismatched")) as process:
        said = debugger.run("bt", "jitscope status", pid=process.pid)
    assert_stack(parse_backtrace(said[0]), DEMO_WITHOUT_LINES)
    assert "Demo.pdb" in said[1]


def test_core_from_another_machine(runtime, tmp_path):
    assembly = copy_of(
        program("Demo", flags=[f"-pathmap:{program('Demo').parents[1]}=/nowhere"]), tmp_path / "app"
    )
    sysroot = tmp_path / "sysroot"
    with runtime.start(assembly) as process:
        with open(f"/proc/{process.pid}/maps") as maps:
            mapped = {line.split(maxsplit=5)[-1].rstrip() for line in maps}
        core = process.core("kernel")
        for path in filter(os.path.isfile, [*mapped, assembly.with_suffix(".pdb")]):
            os.makedirs(f"{sysroot}{os.path.dirname(path)}", exist_ok=True)
            shutil.copy(path, f"{sysroot}{path}")
        shutil.rmtree(assembly.parent)

        assert_stack(frames_of(stack_threads("--core", core, "--sysroot", sysroot)[process.tid]), DEMO)
        result = jitscope("stack", "--core", core)
        assert str(assembly.parent / "libprobe.so") in result.stdout + result.stderr
    shutil.rmtree(sysroot)


@pytest.fixture(scope="module")
def old_process():
    runtime = Runtime(7)
    with runtime.start(program("Demo", against=runtime.framework)) as process:
        yield process


def test_unknown_runtime_version(old_process):
    thread = stack_threads("--pid", old_process.pid)[old_process.tid]
    assert "probe_stop" in [frame["function"] for frame in thread["frames"]]
    assert "managed" not in [frame["kind"] for frame in thread["frames"]]
    assert thread["end"] != "outermost"
    result = jitscope("stack", "--pid", old_process.pid)
    assert ".NET 7" in result.stdout + result.stderr


def test_unknown_runtime_version_in_a_debugger(debugger, old_process):
    said = debugger.run("bt", "jitscope status", pid=old_process.pid)
    assert "probe_stop" in [frame.function for frame in parse_backtrace(said[0])]
    assert ".NET 7" in said[1]


class DemoCore(CoreFile):
    def __init__(self, process):
        super().__init__(process.core("kernel"))
        self.tid = process.tid
        self.frames = self.thread()["frames"]
        self.depth = {frame["function"]: depth for depth, frame in enumerate(self.frames)}

    def thread(self):
        return stack_threads("--core", self.path, timeout=30)[self.tid]

    def sp(self, function):
        return int(self.frames[self.depth[function]]["sp"], 16)


@pytest.fixture
def demo_core(runtime):
    with runtime.start(program("Demo")) as process:
        yield DemoCore(process)


def test_core_cut_in_the_stack(demo_core):
    os.truncate(demo_core.path, demo_core.offset(demo_core.sp("probe_call")))
    thread = demo_core.thread()
    assert thread["frames"] == demo_core.frames[: demo_core.depth["probe_call"] + 1]
    assert "truncated" in thread["end"]


def test_core_cut_anywhere(demo_core):
    size = demo_core.path.stat().st_size
    true_pcs = [frame["pc"] for frame in demo_core.frames]
    for fraction in (0.9, 0.5, 0.1, 0.01):
        os.truncate(demo_core.path, int(size * fraction))
        thread = demo_core.thread()
        pcs = [frame["pc"] for frame in thread["frames"]]
        assert pcs == true_pcs[: max(len(pcs), 1)]
        assert thread["end"] != "outermost"
    os.truncate(demo_core.path, 200)
    assert demo_core.path.name in jitscope("stack", "--core", demo_core.path, status=2).stderr


@pytest.mark.parametrize("byte", [b"\0", b"A"], ids=["zeros", "text"])
def test_smashed_stack(demo_core, byte):
    demo_core.write(demo_core.sp("Shop.Program.Checkout"), byte * 512)
    thread = demo_core.thread()
    intact = demo_core.depth["Shop.Program.Checkout"] + 1
    assert thread["frames"][:intact] == demo_core.frames[:intact]
    assert not any(frame["function"] for frame in thread["frames"][intact:])
    assert thread["end"] != "outermost"


def test_smashed_stack_in_a_debugger(debugger):
    with NEWEST.start(program("Demo")) as process:
        core = DemoCore(process)
        core.write(core.sp("Shop.Program.Checkout"), b"A" * 512)
        threads = len(stack_threads("--core", core.path))
        said = debugger.run("bt", debugger.backtrace_all, core=core.path, exe=NEWEST.dotnet)
    assert [frame.place for frame in parse_backtrace(said[0]) if frame.place in DEMO] == DEMO[:-1]
    assert len(parse_threads(said[1])) == threads
    assert "corrupt" in said.text


def test_shuffled_stack_never_crashes_or_hangs(demo_core):
    generator = random.Random(1)
    start = int(demo_core.frames[0]["sp"], 16)
    plausible = [int(frame[field], 16) for frame in demo_core.frames for field in ("pc", "sp")]
    words = (demo_core.sp("Shop.Program.Main") - start) // 8
    for _ in range(10 * SCALE):
        junk = b"".join(struct.pack("<Q", generator.choice(plausible)) for _ in range(words))
        demo_core.write(start, junk)
        assert demo_core.thread()["frames"][0] == demo_core.frames[0]

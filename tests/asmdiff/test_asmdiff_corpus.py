"""No noise between two runs of a large program, and no edit missed. Either alone is easy to pass."""

import os
import shutil

import pytest

import mutants
from compiler_runs import MONO, SAMPLE, mcs_command, snapshot
from harness import (
    NEWEST,
    SCALE,
    Runtime,
    compile_csharp,
    csharp_compiler,
    jitscope,
    jitscope_json,
    run,
    tool,
)
from harness.dotnet import packed_library

NET8, EARLIER_PATCH = Runtime(8), "8.0.0"


def with_verdict(report, verdict):
    return {method["name"] for method in report["methods"] if method["verdict"] == verdict}


def check_two_runs(folder, command, at_least):
    first, second = (snapshot(folder / name, command) for name in ("first", "second"))
    report = jitscope_json("asmdiff", first, second, status=None)
    assert report["totals"]["same"] > at_least
    assert with_verdict(report, "different") == set()
    assert report["totals"]["unresolved"] < len(report["methods"]) / 100
    assert not any("tiered" in warning or "missing" in warning for warning in report["warnings"])
    return first, second


def test_two_runs_of_roslyn(runtime, tmp_path):
    """The JIT's code depends on which thread gets to a class first, so only one may run managed code."""
    command = runtime.command(*csharp_compiler("--one-thread"))
    first, second = check_two_runs(tmp_path, command, 8000)
    blocks, equal, strictly_equal, _ = map(int, run([tool("near_diff"), first, second]).stdout.split())
    assert blocks > 8000 and equal > blocks * 0.99 and strictly_equal < blocks * 0.7


def test_two_runs_of_mcs(tmp_path):
    check_two_runs(tmp_path, mcs_command(SAMPLE, tmp_path / "Sample.exe"), 3000)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    sources, edited, kept = mutants.generate(seed=SCALE, rounds=8 * SCALE)
    paths = [tmp_path_factory.mktemp("mutants") / "Mutants.cs" for _ in sources]
    for path, source in zip(paths, sources):
        path.write_text(source)
    return paths, edited, kept


@pytest.fixture(scope="module")
def assemblies(generated):
    return [compile_csharp(path) for path in generated[0]]


def check_mutants(generated, a, b):
    _, edited, kept = generated
    report = jitscope_json("asmdiff", a, b, status=1)
    assert with_verdict(report, "different") == edited
    assert with_verdict(report, "same") >= kept


def test_mutants_on_dotnet(runtime, generated, assemblies, tmp_path):
    check_mutants(
        generated, *(snapshot(tmp_path / n, runtime.command(dll)) for n, dll in zip("ab", assemblies))
    )


def test_mutants_on_mono(generated, tmp_path):
    def side(name, source):
        run(mcs_command(source, source.with_suffix(".exe")))
        return snapshot(tmp_path / name, [MONO, source.with_suffix(".exe")])

    check_mutants(generated, *map(side, "ab", generated[0]))


@pytest.mark.parametrize("host", ["dotnet", "mono"])
def test_a_second_baseline_cancels_the_programs_own_seed(host, tmp_path):
    source = SAMPLE.with_name("Seeded.cs")
    if host == "mono":
        run(mcs_command(source, tmp_path / "Seeded.exe"))
        command = [MONO, tmp_path / "Seeded.exe"]
    else:
        command = NEWEST.command(compile_csharp(source))
    first, again, edited = (
        snapshot(tmp_path / name, [*command, factor]) for name, factor in zip("abc", [1001, 1001, 1003])
    )
    assert "Seeded.Mix" in with_verdict(jitscope_json("asmdiff", first, again, status=1), "different")
    report = jitscope_json("asmdiff", "--baseline", again, first, edited, status=1)
    assert with_verdict(report, "different") == {"Seeded.MixAndScale"}


def test_two_jit_libraries_on_one_runtime(assemblies, generated, tmp_path):
    runtime, home = NET8, tmp_path / "dotnet"
    shutil.copytree(runtime.dotnet.parent, home)
    framework = home / runtime.framework.relative_to(runtime.dotnet.parent)
    os.symlink(packed_library("linux-x64", EARLIER_PATCH, "libclrjit.so"), framework / "libearlier.so")
    command = [home / "dotnet", assemblies[0]]
    earlier = snapshot(tmp_path / "earlier", command, env={"DOTNET_JitName": "libearlier.so"})
    report = jitscope_json("asmdiff", earlier, snapshot(tmp_path / "current", command), status=None)
    assert "/8.0.0/" in report["a"]["jit"] and str(framework) in report["b"]["jit"]
    assert report["a"]["runtime"] == report["b"]["runtime"]
    assert set(report["a"]["settings"]) - set(report["b"]["settings"]) == {"DOTNET_JitName=libearlier.so"}
    assert with_verdict(report, "same") >= generated[1] | generated[2]
    # The later JIT no longer allocates this array on the frozen heap.
    assert with_verdict(report, "different") == {"System.Collections.Generic.List<System.__Canon>..cctor"}


def test_methods_pair_across_runtimes(assemblies, generated, tmp_path):
    sides = [snapshot(tmp_path / str(runtime), runtime.command(assemblies[0])) for runtime in (NET8, NEWEST)]
    report = jitscope_json("asmdiff", *sides, status=1)
    assert with_verdict(report, "same") | with_verdict(report, "different") >= generated[1] | generated[2]


def test_ready_to_run_images_of_two_patch_releases():
    current = NET8.framework / "System.Text.Json.dll"
    itself = jitscope_json("asmdiff", current, current)
    assert itself["totals"]["same"] == len(itself["methods"]) > 3000
    earlier = packed_library("linux-x64", EARLIER_PATCH, current.name)
    totals = jitscope_json("asmdiff", earlier, current, status=1)["totals"]
    assert totals["same"] > 10 * totals["different"] > 0 and totals["unresolved"] == 0
    # The struct that it copies gained a field.
    (method,) = jitscope_json("asmdiff", earlier, current, "ReadStack.Pop", status=1)["methods"]
    assert any(
        line["changes"] == ["constant"] and line["a"]["changed"] == ["0x68"] for line in method["lines"]
    )


def test_ready_to_run_images_for_arm64():
    old, new = (packed_library("linux-arm64", version, "System.Linq.dll") for version in ("8.0.31", "9.0.20"))
    totals = jitscope_json("asmdiff", old, new, status=1)["totals"]
    assert totals["same"] > 0 and totals["different"] > 0 and totals["unresolved"] == 0
    assert "different CPUs" in jitscope("asmdiff", old, NET8.framework / old.name, status=2).stderr

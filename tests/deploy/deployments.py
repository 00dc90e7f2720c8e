"""The Demo program in each of the forms in which .NET programs are shipped."""

import json
import os
import shutil
from pathlib import Path

from harness import (
    CACHE,
    PROGRAMS,
    ROOT,
    Runtime,
    at,
    compile_c,
    compile_csharp,
    dotnet_pack,
    frames_of,
    jitscope,
    parse_threads,
    program,
    require,
    run,
)
from harness.compilers import build_once
from harness.expectations import DEMO, assert_stack, is_marshalling

SOURCES = Path(__file__).parent / "programs"
SDK = CACHE / "dotnet" / "sdk"
HOSTED = [*DEMO[:2], at("main", SOURCES / "host.c", "host")]


def runtime_files(version, platform):
    folder = dotnet_pack(f"Runtime.{platform}", version) / "runtimes" / platform
    return [*folder.glob("native/*"), *folder.glob("lib/*/*.dll")]


def demo():
    """It records a path for its PDB that does not exist, as a program built elsewhere does."""
    return program("Demo", flags=[f"-pathmap:{ROOT}=/elsewhere"])


def place(paths, folder):
    """Links the files into the folder, so replace them instead of writing to them."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        try:
            os.link(path, folder / path.name)
        except OSError:
            shutil.copy(path, folder)


def files_beside(assembly):
    return [path for path in assembly.parent.iterdir() if not path.name.startswith(".")]


def _publish(*arguments):
    library = next(require(SDK).glob("sdk/*/Microsoft.NET.HostModel.dll"))
    reference = max(SDK.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
    publisher = compile_csharp(
        SOURCES / "Publish.cs", flags=[f"-r:{library}"], beside=[library], against=reference
    )
    run([SDK / "dotnet", publisher, *arguments])


def _host(name, version, platform):
    return dotnet_pack(f"Host.{platform}", version) / "runtimes" / platform / "native" / name


def _include_runtime(folder, version, files):
    place(files, folder)
    included = [{"name": "Microsoft.NETCore.App", "version": version}]
    config = folder / "Demo.runtimeconfig.json"
    config.unlink()
    config.write_text(json.dumps({"runtimeOptions": {"includedFrameworks": included}}))


def _compile_composite(folder, version):
    """The program and the libraries that it calls, in one image."""
    inputs = [folder / f"{name}.dll" for name in ("Demo", "System.Console", "System.Threading")]
    compiled = folder / "compiled"
    compiled.mkdir()
    runtime = Runtime(int(version.partition(".")[0]))
    runtime.crossgen(inputs, compiled / "Demo.r2r.dll", "--composite", references=folder)
    for path in compiled.iterdir():
        path.replace(folder / path.name)
    compiled.rmdir()


def _build_for_musl(folder):
    def found(name):
        return run(["c++", f"-print-file-name={name}"]).stdout.strip()

    shared = [require("/usr/bin/musl-gcc"), "-shared", "-fPIC", "-g", "-D_GNU_SOURCE", "-o"]
    (folder / "libprobe.so").unlink()
    run([*shared, folder / "libprobe.so", PROGRAMS / "probe.c"])
    archive = ["-Wl,--whole-archive", found("libstdc++.a"), "-Wl,--no-whole-archive"]
    run([*shared, folder / "libstdc++.so.6", SOURCES / "glibc_on_musl.c", *archive, found("libgcc_s.so.1")])
    shutil.copy(found("libgcc_s.so.1"), folder)


def published(version, *traits):
    """The program to run. Traits: "self-contained", "single-file", "compressed", "composite", "musl"."""
    assembly = demo()
    platform = "linux-musl-x64" if "musl" in traits else "linux-x64"

    def make(output):
        is_single = "single-file" in traits
        folder = output.parent / "parts" if is_single else output.parent
        place(files_beside(assembly), folder)
        host = "apphost"
        if "self-contained" in traits:
            # The single-file host has the runtime's native libraries linked in.
            files = runtime_files(version, platform)
            _include_runtime(
                folder, version, [each for each in files if each.suffix == ".dll" or not is_single]
            )
            host = "singlefilehost" if is_single else host
        if "musl" in traits:
            _build_for_musl(folder)
        if "composite" in traits:
            _compile_composite(folder, version)
        packing = [version.split(".")[0], output.parent, "compressed" if "compressed" in traits else "plain"]
        # The plain host starts any runtime.
        host_version = version if host == "singlefilehost" else "10.0.12"
        _publish(_host(host, host_version, platform), "Demo", folder, *(packing if is_single else []))
        if is_single:
            shutil.rmtree(folder)

    return build_once("Demo", [assembly, __file__], [version, *traits], make)


def native_host(runtime):
    """The command line of a C program that hosts the runtime."""
    assembly = demo()
    hostfxr = next(runtime.dotnet.parent.glob("host/fxr/*/libhostfxr.so"))
    return [compile_c(SOURCES / "host.c"), hostfxr, assembly.with_suffix(".runtimeconfig.json"), assembly]


def assert_commands_work(target, folder, places=DEMO, jitscope=jitscope):
    """`stack`, `gcinfo`, `disasm` and `snapshot` on a Demo that stands in Probe.Stop, without a complaint."""

    def listings(*source):
        return json.loads(jitscope("disasm", *source, "Shop.Program.OnOrder", "--json").stdout)["methods"]

    said = jitscope("stack", *target, "--json")
    assert said.stderr == ""
    threads = json.loads(said.stdout)["threads"]
    assert {thread["end"] for thread in threads} == {"outermost"}
    (stopped,) = (thread for thread in threads if "probe_stop" in str(thread))
    found = [frame.place for frame in frames_of(stopped) if not is_marshalling(frame.function)]
    assert found[found.index(places[0]) :][: len(places)] == places

    assert "Shop.Ledger<int>" in jitscope("gcinfo", *target).stdout.partition("Ledger<int>.Post")[2]

    (method,) = listings(*target)
    assert any("Ledger<int>.Post" in instruction["text"] for instruction in method["instructions"])

    jitscope("snapshot", *target, "-o", folder / "demo.snap")
    if method["tier"] != "ReadyToRun":
        assert listings(folder / "demo.snap")


def assert_debugger_works(debugger, *opening, places=DEMO, **target):
    """`opening` is the commands that lead to the program, if `target` does not."""
    past_main = debugger.pick(["set backtrace past-main on"], [])
    said = debugger.run(
        *past_main, *opening, debugger.backtrace_all, "jitscope gcinfo Ledger*.Post", **target
    )
    stacks = [frames for frames in parse_threads(said[-2]) if "probe_stop" in str(frames)]
    assert len(stacks) == 1, said.text
    assert_stack(stacks[0], places)
    assert "Shop.Ledger<int>.Post" in said[-1]
    assert "jitscope:" not in said.text
    return said

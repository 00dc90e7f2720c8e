"""The files that the format tests read, and the oracles that read them too.

Run as a script, this makes tests/fuzz/samples anew.
"""

import re
import shutil
import tempfile
from pathlib import Path

import mdb_32_writer
from harness import CACHE, ROOT, RUNTIMES, compile_csharp, jitscope, require, run
from harness.compilers import build_once

PROGRAMS = Path(__file__).parent / "programs"
SAMPLE = PROGRAMS / "Sample.cs"
SYMBOL_WRITER = "-r:Mono.CompilerServices.SymbolWriter"
CROSSGEN_VERSIONS = {9: "9.0.20", 10: "10.0.12"}  # as in scripts/setup.d/gcinfo.sh


def compile_mcs(source, *options):
    require(Path("/usr/bin/mcs"))
    return build_once(
        f"{source.stem}.exe",
        [source],
        options,
        lambda output: run(["mcs", *options, f"-out:{output}", source]),
    )


def metadata_oracle(*arguments):
    return RUNTIMES[-1].command(compile_csharp(PROGRAMS / "MetadataOracle.cs"), *arguments)


def mdb_oracle(*paths):
    return ["mono", compile_mcs(PROGRAMS / "MdbOracle.cs", SYMBOL_WRITER), *paths]


def write_mdb(path, methods):
    run(["mono", compile_mcs(PROGRAMS / "MdbWriter.cs", SYMBOL_WRITER), path, methods])
    return path


def debian_mdb_files():
    require(Path("/usr/lib/mono/4.5/mscorlib.dll.mdb"))
    return sorted(
        {
            Path(line).resolve()
            for line in run(["dpkg", "-L", "mono-dbg"]).stdout.split()
            if line.endswith(".mdb")
        }
    )


def listing(*paths):
    """What `jitscope lines` prints for each file, without the headings."""
    return "".join(jitscope("lines", path).stdout.partition("\n")[2] for path in paths)


def without_names(text):
    return re.sub(r"^(0x\w{8}) .*", r"\1", text, flags=re.MULTILINE)


def assert_same_text(ours, theirs):
    """Spares pytest from making a diff of many megabytes."""
    if ours != theirs:
        for number, (our_line, their_line) in enumerate(zip(ours.splitlines(), theirs.splitlines()), 1):
            assert our_line == their_line, f"line {number} is {our_line!r}, not {their_line!r}"
    assert len(ours) == len(theirs)


def crossgen(runtime, inputs, output, *options):
    """Compiles assemblies to ReadyToRun, with a map of the result beside it."""
    package = CACHE / "nuget" / "microsoft.netcore.app.crossgen2.linux-x64" / CROSSGEN_VERSIONS[runtime.major]
    compiler = require(package / "tools" / "crossgen2")
    command = [compiler, *inputs, "-o", output, "-r", runtime.framework / "*.dll", "--map", "-O", *options]
    run(command, env={"DOTNET_ROOT": runtime.dotnet.parent, "DOTNET_ROLL_FORWARD": "Major"})
    return output


def make_fuzz_samples(folder):
    anonymous = [f"-pathmap:{PROGRAMS}=/src,{ROOT}=/build"]
    shutil.copy(
        compile_csharp(SAMPLE, optimize=False, flags=anonymous).with_suffix(".pdb"), folder / "symbols"
    )
    write_mdb(folder / "symbols" / "Sample.mdb", 6)
    old = mdb_32_writer.write(mdb_32_writer.SAMPLE_SOURCES, mdb_32_writer.SAMPLE_METHODS)
    (folder / "symbols" / "Sample.mdb32").write_bytes(old)
    assembly = compile_csharp(SAMPLE, debug="embedded", flags=anonymous)
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in [
            ("x64.dll", []),
            ("arm64.dll", ["--targetarch", "arm64", "--targetos", "linux"]),
            ("composite.dll", ["--composite"]),
        ]:
            shutil.copy(
                crossgen(RUNTIMES[-1], [assembly], Path(scratch, name), *options), folder / "assembly"
            )


if __name__ == "__main__":
    make_fuzz_samples(ROOT / "tests" / "fuzz" / "samples")

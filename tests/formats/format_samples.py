"""The files that the format tests read, and the oracles that read them too."""

import re
from pathlib import Path

from harness import NEWEST, compile_csharp, jitscope, require, run
from harness.mono import DEBIAN_MONO

PROGRAMS = Path(__file__).parent / "programs"
SAMPLE = PROGRAMS / "Sample.cs"
SYMBOL_WRITER = "-r:Mono.CompilerServices.SymbolWriter"


def compile_mcs(source, *flags):
    return DEBIAN_MONO.compile(source, flags=flags)


def metadata_oracle(*arguments):
    return NEWEST.command(compile_csharp(PROGRAMS / "MetadataOracle.cs"), *arguments)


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

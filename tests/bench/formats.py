"""Reading names, symbol files and ReadyToRun images, against the libraries of .NET and Mono."""

import sys
from pathlib import Path

from harness import JITSCOPE, NEWEST, ROOT, RUNTIMES, roslyn_files, tool
from harness.measure import Report, instructions, median_seconds, silent

sys.path.append(str(ROOT / "tests" / "formats"))
from format_samples import mdb_oracle, metadata_oracle  # noqa: E402

CORELIB = NEWEST.framework / "System.Private.CoreLib.dll"
MSCORLIB_MDB = Path("/usr/lib/mono/4.5/mscorlib.dll.mdb")


def whole_images(report):
    older = RUNTIMES[-2].framework / CORELIB.name
    for words, status in [
        (["gcinfo", CORELIB], 0),
        (["unwindinfo", CORELIB], 0),
        (["disasm", CORELIB, "*"], 0),
        (["asmdiff", older, CORELIB], 1),
    ]:
        (seconds,) = median_seconds(silent([JITSCOPE, *words], status), rounds=1, warm_up=False)
        report.figure(f"{words[0]}, all of CoreLib's precompiled code", seconds * 1000, " ms")


def main():
    (compiler,) = (path for path in roslyn_files() if path.name == "Microsoft.CodeAnalysis.CSharp.dll")
    with Report() as report:
        for what, ours, theirs in [
            (
                "names, CoreLib, against System.Reflection.Metadata",
                [tool("name_tokens"), CORELIB],
                metadata_oracle("names", CORELIB),
            ),
            (
                "lines, Roslyn's PDB, against System.Reflection.Metadata",
                [JITSCOPE, "lines", compiler],
                metadata_oracle("lines", compiler),
            ),
            (
                "lines, mscorlib's .mdb, against SymbolWriter",
                [JITSCOPE, "lines", MSCORLIB_MDB],
                mdb_oracle(MSCORLIB_MDB),
            ),
        ]:
            report.faster(what, *median_seconds(silent(ours), silent(theirs)), 2)

        one_method = [JITSCOPE, "lines", compiler, "0x06002000"]
        for what, command, inside, limit in [
            ("opening an assembly", one_method, "js_assembly_open_bytes", 20_000),
            ("finding and opening its PDB", one_method, "js_assembly_symbols", 60_000),
            ("naming a method", one_method, "js_name_member", 10_000),
            (
                "reading all of CoreLib's entry points",
                [JITSCOPE, "gcinfo", CORELIB, "String.Concat"],
                "js_r2r_read_entries",
                40_000_000,
            ),
        ]:
            report.at_most(f"{what}: instructions", instructions(command, inside=inside), limit)
        whole_images(report)


if __name__ == "__main__":
    main()

"""Reading names, symbol files and ReadyToRun images, against the libraries of .NET and Mono."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import JITSCOPE, ROOT, RUNTIMES, roslyn_files, tool
from harness.cli import environment
from harness.measure import Report, instructions, median_seconds

sys.path.append(str(ROOT / "tests" / "formats"))
from format_samples import mdb_oracle, metadata_oracle  # noqa: E402

CORELIB = RUNTIMES[-1].framework / "System.Private.CoreLib.dll"
MSCORLIB_MDB = Path("/usr/lib/mono/4.5/mscorlib.dll.mdb")


def silent(command):
    """The output is many megabytes, which Python would take longer to collect than jitscope to write."""
    return partial(subprocess.run, command, stdout=subprocess.DEVNULL, env=environment(), check=True)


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


if __name__ == "__main__":
    main()

"""gcinfo against .NET's own decoder, in instructions, and against dotnet-dump, in time."""

import gzip
import json
import struct
import tempfile

from harness import CACHE, JITSCOPE, NEWEST, program, run, shared, tool
from harness.measure import Report, instructions, listing, median_seconds

# Millions of instructions that GcInfoDecoder takes, for each format.
REFERENCE = {2: 22.6, 3: 25.4, 4: 26.8}


def decoding(report, version):
    with gzip.open(shared(f"data/gcinfo/gcinfo-v{version}-net{version + 6}-x64-r2r.jsonl.gz")) as lines:
        records = [json.loads(line) for line in lines]
    totals = [
        sum(record["header"]["code_length"] for record in records),
        sum(len(record["slots"]) for record in records),
        sum(slot + 1 for record in records for _, live in record["safepoints"] for slot in live),
    ]
    with tempfile.NamedTemporaryFile() as file:
        for record in records:
            blob = bytes.fromhex(record["gcinfo"])
            file.write(struct.pack("<I", len(blob)) + blob)
        file.flush()
        command = [tool("gc_decode_all"), file.name, version]
        assert run(command).stdout.split() == [str(total) for total in totals]
        millions = instructions(command, inside="decode_all*") / 1e6
    report.at_most(
        f"gcinfo, decode 3,000 methods of format {version}", millions, REFERENCE[version] / 2, " M"
    )


def roots(report):
    with NEWEST.start(program("Wide")) as process:
        core = process.core("createdump")
        env = {"DOTNET_ROOT": NEWEST.dotnet.parent, "DOTNET_ROLL_FORWARD": "Major"}
        dump = [CACHE / "tools" / "dotnet-dump", "analyze", core]
        for command in ("setsymbolserver -disable", "clrstack -all -gc", "exit"):
            dump += ["-c", command]

        commands = [JITSCOPE, "gcinfo", "--core", core], dump
        times = median_seconds(*(listing(each, "Descend", 64 * 100, env=env) for each in commands))
    report.faster("gcinfo, roots of the wide core, against dotnet-dump", *times, 10)


if __name__ == "__main__":
    with Report() as results:
        for format_version in REFERENCE:
            decoding(results, format_version)
        roots(results)

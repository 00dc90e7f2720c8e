"""Listings against objdump and the debuggers' own disassembly, and the cost of capturing code."""

import re

from harness import (
    GDB,
    JITSCOPE,
    LLDB,
    NEWEST,
    OPTIMIZED,
    csharp_compiler,
    jitscope,
    program,
)
from harness.growth import Job, heading, session_costs
from harness.measure import Report, instructions, median_seconds, silent


def first_use(report, what, process, name):
    address = re.search(r"0x\w+", jitscope("disasm", "--pid", process.pid, name).stdout)[0]
    for debugger in (GDB, LLDB):
        for how, method in [("by address", address), ("by name", name)]:
            job = Job("disasm", ["jitscope", "disasm", method], "Main")
            seconds = session_costs(debugger, [job], pid=process.pid)[job.name].seconds
            report.figure(f"disasm, {what}, first use in {heading(debugger)}, {how}", seconds * 1000, " ms")


def whole_program(report, process):
    snapshot, code = process.folder / "snapshot", process.folder / "code"
    capture = [JITSCOPE, "snapshot", "-o", snapshot, "--pid", process.pid]
    cost = instructions(capture, inside="js_capture_body")
    listing = jitscope("disasm", snapshot, "*", "--bytes", "--no-arrows", "--no-source").stdout
    rows = re.findall(r"> +([0-9a-f]+) +[a-z]", listing)
    report.at_most("capture of the compiler: machine instructions for each", cost / len(rows), 2000)

    code.write_bytes(bytes.fromhex("".join(rows)))
    objdump = ["objdump", "-D", "-b", "binary", "-m", "i386:x86-64", code]
    seconds = median_seconds(silent([JITSCOPE, "disasm", snapshot, "*"]), silent(objdump), warm_up=False)
    report.faster(f"listing of {len(rows):,} instructions, against objdump", *seconds, 1)


def main():
    with Report() as report:
        with NEWEST.start(program("Demo")) as process:
            first_use(report, "small program", process, "Program.Main")
        with NEWEST.start(*csharp_compiler(), env=OPTIMIZED) as process:
            first_use(report, "compiler", process, "Compiler.Main")
            whole_program(report, process)


if __name__ == "__main__":
    main()

"""Listings against objdump and the debuggers' own disassembly, and the cost of capturing code."""

import re

from harness import DEBUGGERS, JITSCOPE, RUNTIMES, csharp_compiler, jitscope, program
from harness.measure import Report, instructions, median_seconds

RUNTIME = RUNTIMES[-1]
OPTIMIZED = {"DOTNET_TieredCompilation": 0, "DOTNET_ReadyToRun": 0}

# Run at a debugger's prompt, this prints how much CPU time a command took there.
TIMERS = {
    "gdb": "python import time; t = time.process_time(); gdb.execute({!r}, to_string=True); ",
    "lldb": "script import time; t = time.process_time(); "
    "lldb.debugger.GetCommandInterpreter().HandleCommand({!r}, lldb.SBCommandReturnObject()); ",
}


def first_use(report, what, process, name):
    address = re.search(r"0x\w+", jitscope("disasm", "--pid", process.pid, name).stdout)[0]
    for debugger in DEBUGGERS[:2]:
        for how, method in [("by address", address), ("by name", name)]:
            timer = TIMERS[debugger.kind].format(f"jitscope disasm {method}")
            timer += "print('took', time.process_time() - t)"
            times = [
                float(debugger.run(timer, pid=process.pid)[0].split("took ")[1].split()[0]) for _ in range(3)
            ]
            report.figure(
                f"disasm, {what}, first use in {debugger.kind}, {how}", sorted(times)[1] * 1000, " ms"
            )


def whole_program(report, process):
    snapshot, code = process.folder / "snapshot", process.folder / "code"
    capture = [JITSCOPE, "snapshot", "-o", snapshot, "--pid", process.pid]
    cost = instructions(capture, inside="js_capture_body")
    listing = jitscope("disasm", snapshot, "*", "--bytes", "--no-arrows", "--no-source").stdout
    rows = re.findall(r"> +([0-9a-f]+) +[a-z]", listing)
    report.at_most("capture of the compiler: machine instructions for each", cost / len(rows), 2000)

    code.write_bytes(bytes.fromhex("".join(rows)))
    objdump = ["objdump", "-D", "-b", "binary", "-m", "i386:x86-64", code]
    quietly = ["sh", "-c", '"$@" > /dev/null', "sh"]
    seconds = median_seconds([*quietly, JITSCOPE, "disasm", snapshot, "*"], [*quietly, *objdump], rounds=3)
    report.faster(f"listing of {len(rows):,} instructions, against objdump", *seconds, 1)


def main():
    with Report() as report:
        with RUNTIME.start(program("Demo")) as process:
            first_use(report, "small program", process, "Program.Main")
        with RUNTIME.start(*csharp_compiler(), env=OPTIMIZED) as process:
            first_use(report, "compiler", process, "Compiler.Main")
            whole_program(report, process)


if __name__ == "__main__":
    main()

"""The IA-64 unwinder: instructions a step, and backtraces of the deepest core against native ones."""

import sys
import tempfile
from pathlib import Path

from harness import DEBUGGERS, JITSCOPE, ROOT, Debugger, Process, compile_c, tool
from harness.measure import Report, instructions, median_seconds

sys.path.append(str(ROOT / "tests" / "ia64"))
from ia64_recorded import core_path, program_path, records  # noqa: E402

FRAMES = 10_000
# libunwind's remote IA-64 unwinder takes 720 and 3,975 on the same core.
STEP_TARGETS = {"cached": 360, "uncached": 1950}

# Like the IA-64 program, it has no library to load and no arguments to print.
NATIVE = f"""
#include <sys/syscall.h>
#define TRANSFER(call, descriptor, size) \\
    __asm__ volatile("syscall" : "=a"(result) : "a"(call), "D"(descriptor), "S"(text), "d"(size) \\
                     : "rcx", "r11")
static char text[] = "ready\\n";
static long depth, result;
static void descend(void) {{
    if (++depth < {FRAMES})
        descend();
    TRANSFER(SYS_write, 1, 6);
    TRANSFER(SYS_read, 0, 1);
}}
void _start(void) {{ descend(); }}
"""


def backtrace(debugger, **target):
    def work():
        text = debugger.run("bt", **target)[0]
        assert text.count("#") >= FRAMES, text[-500:]

    return work


def main():
    core, program = core_path(records("deep110")[0]), program_path("deep110")
    with Report() as report, tempfile.TemporaryDirectory() as folder:
        for mode, target in STEP_TARGETS.items():
            count = instructions([tool("ia64_walk"), core, program, mode], inside="js_ia64_step")
            report.at_most(f"instructions a step, rules {mode}", count / FRAMES, target)

        stack = [JITSCOPE, "stack", "--core", core, "--exe", program]
        plain, with_registers = median_seconds(stack, [*stack, "--registers"])
        report.figure("jitscope stack, 10,000 frames", plain * 1000, " ms")
        report.figure("the same with --registers", with_registers * 1000, " ms")

        source = Path(folder) / "deep.c"
        source.write_text(NATIVE)
        native = compile_c(source, flags=["-O0", "-static", "-nostdlib"])
        with Process([native]) as process:
            native_core = process.core("kernel")
            gdb = Debugger("gdb-multiarch", "gdb", Path("/usr/bin/gdb-multiarch"))
            for debugger in [gdb, *(each for each in DEBUGGERS if each.kind == "lldb")]:
                ours, theirs = median_seconds(
                    backtrace(debugger, core=core, exe=program),
                    backtrace(debugger, core=native_core, exe=native, plugin=False),
                )
                report.slower(f"{debugger} bt, against a native stack as deep", ours, theirs, 1.2)


if __name__ == "__main__":
    main()

"""The IA-64 unwinder: instructions a step, and backtraces of the deepest core against native ones."""

import sys
import tempfile
from pathlib import Path

from harness import DEBUGGERS, JITSCOPE, ROOT, Debugger, Process, compile_c, tool
from harness.compilers import build_once
from harness.growth import BACKTRACE, FACTOR, Job, growth_table, heading, inside, session_costs, shell_costs
from harness.measure import Report, instructions, median_seconds, silent

sys.path.append(str(ROOT / "tests" / "ia64"))
from ia64_cores import Core, Machine, link  # noqa: E402
from ia64_recorded import core_path, program_path, records  # noqa: E402

GDB = Debugger("gdb-multiarch", "gdb", Path("/usr/bin/gdb-multiarch"))
LLDBS = [each for each in DEBUGGERS if each.kind == "lldb"]
PROCEDURES = ROOT / "tests" / "ia64" / "procedures.s"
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


def steps(report, core, program):
    for mode, target in STEP_TARGETS.items():
        count = instructions([tool("ia64_walk"), core, program, mode], inside="js_ia64_step")
        report.at_most(f"instructions a step, rules {mode}", count / FRAMES, target)


def against_native(report, core, program, folder):
    source = folder / "deep.c"
    source.write_text(NATIVE)
    native = compile_c(source, flags=["-O0", "-static", "-nostdlib"])
    with Process([native]) as process:
        native_core = process.core("kernel")
        for debugger in [GDB, *LLDBS]:
            ours, theirs = median_seconds(
                backtrace(debugger, core=core, exe=program),
                backtrace(debugger, core=native_core, exe=native, plugin=False),
            )
            report.slower(f"{heading(debugger)} bt, against a native stack as deep", ours, theirs, 1.2)


def chain(count):
    """A program of `count` procedures, and beside it a core in which each has called the next."""

    def make(path):
        source = path.with_suffix(".s")
        source.write_text(f'.include "{PROCEDURES}"\n' + "".join(f"caller link{n}\n" for n in range(count)))
        program, core = link(path, source), Core()
        core.load(program, path)
        machine = Machine(core)
        machine.alloc(3, 1)
        for caller in ["_start", *(f"link{n}" for n in range(count - 1))]:
            machine.call(program[f"{caller}_return"])
            machine.frames.clear()
            machine.alloc(10, 2)
            machine[33], machine[34] = machine.pfs, machine.br[0]
            machine.sp -= 48
        machine.stop(program[f"link{count - 1}_return"])
        core.save(path.with_suffix(".core"))

    program = build_once("chain", [PROCEDURES, Path(__file__)], [count], make)
    return program, program.with_suffix(".core")


def against_readelf(report):
    program, _ = chain(FRAMES * FACTOR)
    works = silent([JITSCOPE, "unwindinfo", program]), silent(["ia64-linux-gnu-readelf", "-u", program])
    report.faster("unwindinfo, 100,000 procedures, against readelf -u", *median_seconds(*works), 1)


def chain_costs(count):
    program, core = chain(count)
    jobs = [
        Job("stack", ["stack"], "link", count),
        Job("registers, outermost frame", ["registers", count - 1], "r32"),
    ]
    costs = {
        "shell": shell_costs(
            [*jobs, Job("stack --registers", ["stack", "--registers"], "r32", count)], ["--core", core]
        )
    }
    costs["shell"].update(shell_costs([Job("unwindinfo FILE", ["unwindinfo", program], "link", count)]))
    for debugger in (GDB, LLDBS[0]):
        session = [Job(BACKTRACE, ["bt"], "link", count), *map(inside, jobs)]
        costs[heading(debugger)] = session_costs(debugger, session, core=core, exe=program)
    return costs


def main():
    core, program = core_path(records("deep110")[0]), program_path("deep110")
    with Report() as report, tempfile.TemporaryDirectory() as folder:
        steps(report, core, program)
        against_native(report, core, program, Path(folder))
        against_readelf(report)
        sizes = map(chain_costs, (FRAMES, FRAMES * FACTOR))
        report.table(*growth_table("10,000 → 100,000 frames and procedures", *sizes))


if __name__ == "__main__":
    main()

"""Every command on .NET and Mono, at the usual size and at ten times that. Arguments choose among SHAPES."""

import gzip
import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from harness import DEBUGGERS, GDB, LLDB, NEWEST, shared
from harness.growth import BACKTRACE, FACTOR, Job, growth_table, heading, inside, session_costs, shell_costs
from harness.measure import Report
from harness.mono import DEBIAN_MONO
from harness.sized import chain, sized


@dataclass
class Jobs:
    """What to run on one target. The jobs `on_files` take no target."""

    everywhere: list
    in_shell: list = field(default_factory=list)
    in_debugger: list = field(default_factory=list)
    on_files: list = field(default_factory=list)
    backtrace: tuple = ()  # the mark and the count for the debugger's own

    def costs(self, process, core=None, debuggers=(GDB, LLDB)):
        """By interface."""
        option = ["--core", core] if core else ["--pid", process.pid]
        target = {"core": core, "exe": process.command[0]} if core else {"pid": process.pid}
        costs = {"shell": shell_costs(self.everywhere + self.in_shell, option) | shell_costs(self.on_files)}
        for debugger in debuggers:
            # This is where LLDB gets its symbols. GDB has them on opening.
            session = [Job("first command", ["jitscope", "status"], "Runtime")]
            if self.backtrace:
                session.append(Job(BACKTRACE, [debugger.backtrace_all], *self.backtrace))
            session += map(inside, self.everywhere + self.in_debugger + self.on_files)
            costs[heading(debugger)] = session_costs(debugger, session, **target)
        return costs


def stack_jobs(runtime, method, frames):
    jobs = Jobs(
        [Job("stack", ["stack"], method, frames), Job("status", ["status"], "Runtime")],
        in_shell=[Job(f"stack {how}", ["stack", how], method, frames) for how in ("--json", "--registers")],
    )
    if runtime == NEWEST:
        jobs.in_shell.append(Job("gcinfo", ["gcinfo"], method, frames))
        jobs.in_debugger.append(Job("gcinfo --all, main thread", ["gcinfo", "--all"], "Main"))
    return jobs


def method_jobs(runtime, pattern, count):
    names = ["disasm", "unwindinfo", *(["gcinfo"] if runtime == NEWEST else [])]
    mark = pattern.rstrip("*").rpartition(".")[2]
    return [Job(f"{name} `{pattern}`", [name, pattern], mark, count) for name in names]


def sized_costs(runtime, threads, depth, gigabytes=0, **options):
    jobs = stack_jobs(runtime, "Descend", threads * depth)
    jobs.backtrace = "Descend", threads * depth
    jobs.everywhere += method_jobs(runtime, "Sized.Descend", 1)
    with runtime.start(sized(), threads, depth, gigabytes) as process:
        jobs.everywhere.append(Job("snapshot", ["snapshot", "-o", process.folder / "snapshot"], "saved"))
        core = process.core("kernel") if gigabytes else None
        assert not core or core.stat().st_size >> 30 >= gigabytes
        return jobs.costs(process, core, **options)


def compiled_jobs(runtime, assembly, count, snapshot):
    return Jobs(
        [
            Job("stack", ["stack"], "Main"),
            *method_jobs(runtime, "Class9.Link999", 1),
            Job("snapshot", ["snapshot", "-o", snapshot], "saved"),
        ],
        in_shell=method_jobs(runtime, "Link*", count),
        in_debugger=[Job("break `Class9.*`", ["break", "Class9.*"], "reakpoint")],
        on_files=[
            Job("lines", ["lines", assembly], "Link", count),
            Job("asmdiff", ["asmdiff", "--json", snapshot, snapshot], "Link", count),
        ],
    )


def chain_costs(runtime, count):
    """With every method on the stack, and then with none."""
    assembly = chain(count)
    on_stack = stack_jobs(runtime, "Link", count)
    # It is the longest job by far, and what the debugger does for it is the same on either runtime.
    on_stack.backtrace = ("Link", count) if runtime == NEWEST else ()
    with runtime.start(assembly) as process:
        first = on_stack.costs(process)
        process.resume()
        process.resume()
        return first, compiled_jobs(runtime, assembly, count, process.folder / "snapshot").costs(process)


def threads(runtime):
    sizes = (sized_costs(runtime, count, 100, debuggers=DEBUGGERS) for count in (64, 64 * FACTOR))
    return [growth_table(f"{runtime}: 64 → 640 threads", *sizes)]


def frames(runtime):
    sizes = (sized_costs(runtime, 1, depth) for depth in (10_000, 10_000 * FACTOR))
    return [growth_table(f"{runtime}: 10,000 → 100,000 frames", *sizes)]


def methods(runtime):
    usual, large = (chain_costs(runtime, count) for count in (10_000, 10_000 * FACTOR))
    return [
        growth_table(f"{runtime}: 10,000 → 100,000 methods {where}", *sizes)
        for where, *sizes in zip(["on the stack", "compiled"], usual, large)
    ]


def core(runtime):
    """The job stays the same, so its cost should."""
    sizes = (sized_costs(runtime, 64, 100, gigabytes) for gigabytes in (1, FACTOR))
    return [growth_table(f"{runtime}: a core with 1 → 10 GB of heap", *sizes, time_limit=3, memory_limit=1.2)]


def file_costs(factor):
    with gzip.open(shared("data/gcinfo/gcinfo-v4-net10-x64-r2r.jsonl.gz")) as lines:
        blobs = [json.loads(line)["gcinfo"] + "\n" for line in lines] * factor
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        (home / "blobs").write_text("".join(blobs))
        for init_file in (".gdbinit", ".lldbinit"):
            (home / init_file).write_text("# a line of the user's\n" * len(blobs))
        decode = ["gcinfo", "--hex", home / "blobs", "--format", 4, "--arch", "x64"]
        everywhere = [Job("gcinfo --hex", decode, "header", len(blobs)), Job("help", ["help"], "stack")]
        in_shell = [
            Job("install", ["install"], ".gdbinit"),
            Job("uninstall", ["uninstall"], ".gdbinit"),
            Job("complete", ["complete", "--", "st"], "stack"),
        ]
        costs = {"shell": shell_costs(everywhere + in_shell, env={"HOME": home, "XDG_CONFIG_HOME": home})}
        for debugger in (GDB, LLDB):
            costs[heading(debugger)] = session_costs(debugger, [*map(inside, everywhere)])
        return costs


def files():
    return [growth_table("no target: 3,000 → 30,000 lines of input", file_costs(1), file_costs(FACTOR))]


SHAPES = {
    **{
        f"{shape.__name__}-{name}": (shape, runtime)
        for name, runtime in [("dotnet", NEWEST), ("mono", DEBIAN_MONO)]
        for shape in (methods, frames, threads, core)
    },
    "files": (files,),
}


def main():
    # These are processor times, so two shapes can be measured at once.
    with Report() as report, ProcessPoolExecutor(2) as pool:
        for tables in [pool.submit(*SHAPES[name]) for name in sys.argv[1:] or SHAPES]:
            for table in tables.result():
                report.table(*table)


if __name__ == "__main__":
    main()

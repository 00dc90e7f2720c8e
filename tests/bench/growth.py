"""Every command on .NET and Mono, at the usual size and at ten times that. Arguments choose among SHAPES."""

import sys

from harness import DEBUGGERS, RUNTIMES
from harness.growth import FACTOR, Job, report_growth, session_costs, shell_costs
from harness.measure import Report
from harness.mono import DEBIAN_MONO
from harness.sized import chain, sized

DOTNET = RUNTIMES[-1]
GDB, LLDB = DEBUGGERS[:2]


def inside(job):
    return Job(job.name, ["jitscope", *job.words], job.mark, job.count)


def everywhere(process, jobs, shell_jobs, backtrace, debugger_jobs=(), core=None):
    """Costs by interface. `backtrace` is the mark and the count for the debugger's own."""
    target = {"core": core, "exe": process.command[0]} if core else {"pid": process.pid}
    costs = {"shell": shell_costs([*jobs, *shell_jobs], ["--core", core] if core else ["--pid", process.pid])}
    for debugger in (GDB, LLDB):
        first = Job("first command", ["jitscope", "status"], "Runtime")
        own = Job("backtrace", [debugger.backtrace_all], *backtrace)
        session = [first, own, *map(inside, [*jobs, *debugger_jobs])]
        costs[f"{debugger.kind.upper()} {debugger.version}"] = session_costs(debugger, session, **target)
    return costs


def stack_jobs(runtime, method, frames):
    jobs = [
        Job("stack", ["stack"], method, frames),
        Job("stack --json", ["stack", "--json"], method, frames),
        Job("status", ["status"], "Runtime"),
    ]
    roots = [Job("gcinfo", ["gcinfo"], method, frames)] if runtime is DOTNET else []
    return jobs, [Job("stack --registers", ["stack", "--registers"], method, frames), *roots]


def method_jobs(runtime, pattern, count):
    names = ["disasm", "unwindinfo", *(["gcinfo"] if runtime is DOTNET else [])]
    mark = pattern.rstrip("*").rpartition(".")[2]
    return [Job(f"{name} {pattern}", [name, pattern], mark, count) for name in names]


def sized_costs(runtime, threads, depth, gigabytes=0):
    frames = threads * depth
    jobs, shell_jobs = stack_jobs(runtime, "Descend", frames)
    jobs += method_jobs(runtime, "Sized.Descend", 1)
    with runtime.start(sized(), threads, depth, gigabytes) as process:
        shell_jobs.append(Job("snapshot", ["snapshot", "-o", process.folder / "snapshot"]))
        core = process.core("kernel") if gigabytes else None
        assert not core or core.stat().st_size >> 30 >= gigabytes
        return everywhere(process, jobs, shell_jobs, ("Descend", frames), core=core)


def file_costs(assembly, snapshot, count):
    return shell_costs(
        [
            Job("lines FILE", ["lines", assembly], "Link", count),
            Job("lines FILE METHOD", ["lines", assembly, "Class9.Link999"], "Link999"),
            Job("disasm SNAPSHOT *", ["disasm", snapshot, "*"], "Link", count),
            Job("asmdiff A B", ["asmdiff", "--json", snapshot, snapshot], "Link", count),
        ]
    )


def chain_costs(runtime, count):
    """With every method on the stack, and then with none."""
    assembly = chain(count)
    with runtime.start(assembly) as process:
        on_stack = everywhere(process, *stack_jobs(runtime, "Link", count), ("Link", count))
        process.resume()
        process.resume()
        snapshot = process.folder / "snapshot"
        jobs = [
            *stack_jobs(runtime, "Main", 1)[0],
            *method_jobs(runtime, "Class9.Link999", 1),
            Job("snapshot", ["snapshot", "-o", snapshot]),
        ]
        shell_jobs = method_jobs(runtime, "Link*", count)
        breaking = [Job("break Class9.*", ["break", "Class9.*"], "reakpoint")]
        compiled = everywhere(process, jobs, shell_jobs, ("Main", 1), breaking)
        compiled["shell"].update(file_costs(assembly, snapshot, count))
    return on_stack, compiled


def threads(report, runtime):
    sizes = (sized_costs(runtime, count, 100) for count in (64, 64 * FACTOR))
    report_growth(report, f"{runtime}: 64 → 640 threads", *sizes)


def frames(report, runtime):
    sizes = (sized_costs(runtime, 1, depth) for depth in (10_000, 10_000 * FACTOR))
    report_growth(report, f"{runtime}: 10,000 → 100,000 frames", *sizes)


def methods(report, runtime):
    usual, large = (chain_costs(runtime, count) for count in (10_000, 10_000 * FACTOR))
    for where, *sizes in zip(["on the stack", "compiled"], usual, large):
        report_growth(report, f"{runtime}: 10,000 → 100,000 methods {where}", *sizes)


def core(report, runtime):
    """The job stays the same, so its cost should."""
    sizes = (sized_costs(runtime, 64, 100, gigabytes) for gigabytes in (1, FACTOR))
    report_growth(report, f"{runtime}: a core with 1 → 10 GB of heap", *sizes, time_limit=2, memory_limit=1.2)


SHAPES = {
    f"{shape.__name__}-{name}": (shape, runtime)
    for name, runtime in [("dotnet", DOTNET), ("mono", DEBIAN_MONO)]
    for shape in (threads, frames, methods, core)
}


def main():
    with Report() as report:
        for name in sys.argv[1:] or SHAPES:
            shape, runtime = SHAPES[name]
            shape(report, runtime)


if __name__ == "__main__":
    main()

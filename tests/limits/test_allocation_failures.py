"""Every command, with its allocations failing. docs/fuzzing.md has the method."""

import pytest

from allocation_sweep import Job, sweep
from aot_programs import Compiler
from harness import (
    BUILD,
    JIT_AT_ONCE,
    JITSCOPE,
    NEWEST,
    PROGRAMS,
    ROOT,
    SCALE,
    Process,
    jitscope,
    jitscope_json,
    program,
    run,
    source_line,
    tool,
)
from harness.arm64 import ARM64_RUNTIMES
from harness.mono import DEBIAN_MONO, MONO_PROGRAMS
from harness.places import IS_SANITIZED
from thread_states import is_left_running

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer must be the first to see each allocation")

SAMPLES = ROOT / "tests" / "fuzz" / "samples"
IA64 = ROOT / "tests" / "ia64" / "data"
IA64_CORE = "cores/signal108/0000.core"
GC_BLOB = b"567b78a6d204478da9330051b2fbeb00\n"


@pytest.fixture(scope="module")
def dotnet():
    with NEWEST.start(program("Demo")) as process:
        yield process


@pytest.fixture(scope="module")
def dotnet_core(dotnet):
    return dotnet.core("createdump")


@pytest.fixture(scope="module")
def mono():
    with DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), "Generics") as process:
        yield process


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    run(["tar", "-xf", IA64 / "cores.tar.xz", "-C", folder, IA64_CORE])
    for name, optimize in (("A", False), ("B", True)):
        assembly = program("Demo", optimize=optimize)
        with NEWEST.start(assembly, env=JIT_AT_ONCE) as process:
            jitscope("snapshot", "-o", folder / name, "--pid", process.pid)
    return {
        "A": folder / "A",
        "B": folder / "B",
        "REPORT": folder / "report.html",
        "IMAGE": SAMPLES / "assembly" / "x64.dll",
        "ARM64_IMAGE": SAMPLES / "assembly" / "arm64.dll",
        "PDB": SAMPLES / "symbols" / "Sample.pdb",
        "MDB": SAMPLES / "symbols" / "Sample.mdb",
        "IA64_CORE": folder / IA64_CORE,
        "IA64_PROGRAM": IA64 / "programs" / "signal108",
    }


@pytest.mark.parametrize(
    "line",
    [
        "help stack",
        "lines IMAGE",
        "lines PDB --json",
        "lines MDB",
        "disasm IMAGE * --gc",
        "disasm ARM64_IMAGE * --json",
        "disasm A *Post*",
        "gcinfo IMAGE *Post*",
        "gcinfo IMAGE --json",
        "gcinfo --hex - --format 4",
        "unwindinfo IMAGE --json",
        "unwindinfo IA64_PROGRAM fn0 --json",
        "stack --core IA64_CORE --exe IA64_PROGRAM --registers",
        "registers --core IA64_CORE --exe IA64_PROGRAM --json",
        "asmdiff A B --html REPORT",
        "asmdiff A B --json",
        "asmdiff A B --markdown",
        "asmdiff A B *Post* --side-by-side",
    ],
)
def test_commands_on_files(files, line, tmp_path):
    job = Job([JITSCOPE, *(files.get(word, word) for word in line.split())], input=GC_BLOB)
    sweep(job, tmp_path, 40, status=int(line.startswith("asmdiff")))


ON_TARGETS = [
    "stack",
    "stack --json --registers",
    "status --json",
    "gcinfo",
    "disasm PC --gc",
    "unwindinfo PC",
]


def words_for(line, *target):
    """PC becomes an address in the innermost managed method."""
    threads = jitscope_json("stack", *target)["threads"]
    frames = [frame for thread in threads for frame in thread["frames"]]
    return line.replace("PC", next(frame["pc"] for frame in frames if frame["kind"] == "managed")).split()


@pytest.mark.parametrize("line", ON_TARGETS)
def test_commands_on_a_core(dotnet_core, line, tmp_path):
    sweep(Job([JITSCOPE, *words_for(line, "--core", dotnet_core), "--core", dotnet_core]), tmp_path, 12)


@pytest.fixture(scope="module", params=["native-aot", "arm64"])
def other_core(request):
    """jitscope's options for it."""
    if request.param == "arm64":
        with ARM64_RUNTIMES[-1].start(program("Demo")) as process:
            yield process.target(process.core())
    else:
        with Process([Compiler(10).build(), "Objects"]) as process:
            yield ["--core", process.core("kernel")]


@pytest.mark.parametrize("line", ON_TARGETS if SCALE > 1 else ["gcinfo", "disasm PC --gc"])
def test_commands_on_other_cores(other_core, line, tmp_path):
    sweep(Job([JITSCOPE, *words_for(line, *other_core), *other_core]), tmp_path, 8)


@pytest.mark.parametrize("line", ["stack --thread TID", "disasm PC", "gcinfo --thread TID"])
def test_a_live_mono_process_is_left_running(mono, line, tmp_path):
    words = words_for(line.replace("TID", str(mono.tid)), "--pid", mono.pid)
    assert is_left_running(mono)
    job = Job([JITSCOPE, *words, "--pid", mono.pid], state=lambda: is_left_running(mono))
    job.prepare = lambda: mono.wait_asleep(mono.tid)
    sweep(job, tmp_path, 12)


def contents(folder):
    return {path.name: (path.is_symlink(), path.read_bytes()) for path in folder.iterdir()}


def test_a_snapshot_is_whole_or_leaves_the_old_file(dotnet, tmp_path):
    (folder := tmp_path / "out").mkdir()
    job = Job(
        [JITSCOPE, "snapshot", "-o", folder / "file", "--pid", dotnet.pid],
        prepare=lambda: (folder / "file").write_text("old"),
        state=lambda: (contents(folder), is_left_running(dotnet)),
    )
    sweep(job, tmp_path, 20, untouched=[({"file": (False, b"old")}, True)])


def test_a_launched_command_is_captured_or_the_cause_is_named(tmp_path):
    command = NEWEST.command(program("Demo"))
    job = Job([JITSCOPE, "snapshot", "-o", tmp_path / "file", "--", *command], input=b"\n")
    # The program prints its thread's id, and the runtime compiles a few methods more or fewer.
    job.ignored = rb"ready \d+|saved \d+"
    sweep(job, tmp_path, 8)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_init_files_are_never_damaged(command, tmp_path):
    (home := tmp_path / "home").mkdir()
    env = {"HOME": home, "XDG_CONFIG_HOME": ""}

    def prepare():
        for name in (".gdbinit", ".lldbinit"):
            (home / name).unlink(missing_ok=True)
            (home / name).symlink_to(tmp_path / name)
            (home / name).write_text("my own line\n")
        if command == "uninstall":
            jitscope("install", env=env)

    job = Job([JITSCOPE, command], prepare=prepare, state=lambda: contents(home), env=env)
    prepare()
    before, after = contents(home), job.run()[-1]
    assert before != after
    sweep(job, tmp_path, 40, untouched=[before, {**before, ".gdbinit": after[".gdbinit"]}])


def test_the_stub_for_ia64_cores(files, tmp_path):
    requests = [
        "qSupported",
        "?",
        "qfThreadInfo",
        "g",
        "qXfer:libraries:read::0,1000",
        "m4000000000000000,10",
        "k",
    ]
    packets = "".join(f"+${request}#{sum(request.encode()) % 256:02x}" for request in requests)
    command = [JITSCOPE, "serve", "--core", files["IA64_CORE"], "--exe", files["IA64_PROGRAM"]]
    sweep(Job(command, input=packets.encode()), tmp_path, 20)


@pytest.mark.parametrize(
    "words",
    [["gcinfo"], ["ia64", SAMPLES / "ia64" / "fixed-frame"], ["coredistools"]],
    ids=lambda words: words[0],
)
def test_the_c_api(words, tmp_path):
    library = next(BUILD.glob("lib/**/libcoredistools.so"))
    sweep(Job([tool("api_jobs"), *words], preload=library, is_hosted=True), tmp_path, 40)


@pytest.mark.parametrize("lines", [[], ["stack --json", "disasm PC --json"]], ids=["symbols", "commands"])
def test_the_interface_for_debuggers(dotnet_core, lines, tmp_path):
    commands = [" ".join(words_for(line, "--core", dotnet_core)) for line in lines]
    sweep(Job([tool("api_jobs"), "debugger", dotnet_core, *commands], is_hosted=True), tmp_path, 25)


@pytest.mark.parametrize(
    ("start", "source", "mark"),
    [
        (lambda: NEWEST.start(program("Demo")), PROGRAMS / "Demo.cs", "order"),
        (
            lambda: DEBIAN_MONO.start(DEBIAN_MONO.program("Scenes"), "Generics"),
            MONO_PROGRAMS / "Scenes.cs",
            "throw",
        ),
    ],
    ids=["dotnet", "mono"],
)
def test_breakpoints_and_steps_leave_a_process_as_it_was(start, source, mark, tmp_path):
    locations = [f"{source.name}:{source_line(source, mark)}", "Program.Main", "Scenes.Main"]
    with start() as process:
        job = Job([tool("mock_process"), process.core("kernel"), *locations], is_hosted=True)
        assert b"trap " in job.run()[1]
        sweep(job, tmp_path, 12, statuses=(0, 2))

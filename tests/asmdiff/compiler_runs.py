"""The C# compilers as large programs to take snapshots of, for the tests and the benchmark."""

from pathlib import Path

from harness import csharp_compiler, jitscope, require

MONO = Path("/usr/bin/mono")
SAMPLE = Path(__file__).with_name("Sample.cs")


def roslyn_command(runtime):
    return runtime.command(*csharp_compiler())


def mcs_command(source, output):
    return [require(MONO), require("/usr/lib/mono/4.5/mcs.exe"), "-optimize+", f"-out:{output}", source]


def snapshot(path, command, **options):
    jitscope("snapshot", "--repeatable", "-o", path, "--", *command, **options)
    return path

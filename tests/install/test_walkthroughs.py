"""The transcripts in the walk-throughs and the README are what the commands print."""

import os
import re
import shlex
import shutil

import pytest

from harness import CACHE, GDB, JITSCOPE, NEWEST, ROOT, Runtime, program, require, run

MARK = "(next command)"
SECTIONS = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", (ROOT / "docs/walkthroughs.md").read_text()))
BUILDING, *STORIES = SECTIONS
# Addresses, thread ids and frame numbers.
VARYING = re.compile(r"0x[0-9a-f]{12,}|(?<=^Thread )\d+|(?<=^#)\d+")


def assert_shows(shown, printed):
    """In `shown`, "..." stands for any text within a line, and alone for any lines. Spacing is ignored."""

    def lines(text):
        return [" ".join(VARYING.sub("N", line).split()) for line in text.strip().splitlines()]

    def pattern(line):
        return "(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"

    whole = "".join(f"{line}\n" for line in lines(printed))
    assert re.fullmatch("".join(map(pattern, lines(shown))), whole), f"{shown}\n-- is not --\n{printed}"


def follow(section, home, runtime_folder, cwd):
    """Runs a section's commands in one shell. Those at GDB's prompt become its arguments."""
    transcript = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", section))
    steps = re.findall(r"(?ms)^(\$|\(gdb\)) (.*?)\n(.*?)(?=^\$ |^\(gdb\) |\Z)", transcript)
    script = []
    for prompt, command, _ in steps:
        if prompt == "$":
            script += [f"echo '{MARK}'", command.replace("jitscope gdb ", "jitscope gdb -nx -batch\0 ")]
        else:
            script[-1] = script[-1].replace("\0", f" -ex 'echo {MARK}\\n' -ex {shlex.quote(command)}\0")
    env = {
        **GDB.env,
        "HOME": home,
        "PATH": f"{runtime_folder}:{JITSCOPE.parent}:{os.environ['PATH']}",
        # Build with no network, and leave no server behind.
        "NUGET_PACKAGES": CACHE / "nuget",
        "NuGetAudit": "false",
        "DOTNET_CLI_TELEMETRY_OPTOUT": 1,
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "MSBUILDDISABLENODEREUSE": 1,
        "UseSharedCompilation": "false",
    }
    said = run(["bash", "-c", "\n".join(script).replace("\0", "")], env=env, cwd=cwd, merge=True, status=None)
    outputs = said.stdout.split(f"{MARK}\n")[1:]
    assert steps and len(outputs) == len(steps), said.stdout
    for (_, _, shown), printed in zip(steps, outputs):
        assert_shows(shown, printed)
    return said


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("obj", "out"))
    for major in (8, 10):
        (folder / f"dotnet{major}").symlink_to(Runtime(major).dotnet.parent)
    built = follow(SECTIONS[BUILDING], folder, require(CACHE / "dotnet" / "sdk"), folder)
    assert built.returncode == 0, built.stdout
    return folder


@pytest.mark.parametrize("story", STORIES)
def test_walkthrough(story, home):
    follow(SECTIONS[story], home, home / "dotnet10", home / "examples" / "shop")


def test_backtraces_in_the_readme():
    block = re.search(r"(?ms)^```text\n(.*?)^```", (ROOT / "README.md").read_text())[1]
    without, with_jitscope = re.split(r"(?m)^\(gdb\) bt.*\n", block)[1:]
    for shown, plugin in [(without, False), (with_jitscope, True)]:
        launch = NEWEST.command(program("Demo"))
        assert_shows(shown, GDB.run("break probe_stop", "run", "bt", launch=launch, plugin=plugin)[2])


def test_comparison_can_fail():
    assert_shows("#1 a ... c\n...\nz", "#7  a b c\nx\ny\nz\n")
    for printed in ("#7 a b d\nz", "#7 a b c\nz\nmore", "first\n#7 a b c\nz"):
        with pytest.raises(AssertionError):
            assert_shows("#1 a ... c\n...\nz", printed)

"""The manual page, the debuggers' own help and completion all say what `jitscope help` does."""

import functools
import os
import re

import pytest

from harness import GDB, GDBS, jitscope, run


def commands_in(overview):
    return dict(re.findall(r"(?m)^  (\w+) +(.*)$", overview))


def options_in(text):
    return dict(re.findall(r"(?m)^ +(?:-\w, )?(--[\w-]+)(?: [A-Z]\S*)? +(.*)$", text))


def squeezed(text):
    return " ".join(text.split())


@functools.cache
def debugger_help():
    """What the core itself says of each command in a debugger."""
    names = list(commands_in(GDB.run("jitscope help")[0]))
    assert {"break", "stack"} <= set(names)
    return dict(zip(names, GDB.run(*(f"jitscope help {name}" for name in names)).outputs))


def test_manual_page_has_every_command_and_option(prefix):
    page = run(
        ["groff", "-man", "-Tascii", "-P-cbou", "-rLL=200n", "-ww", prefix / "share/man/man1/jitscope.1"]
    )
    assert page.stderr == ""
    sections = dict(re.findall(r"(?ms)^   (\w+)\n(.*?)(?=^ {0,3}\S)", page.stdout))
    shell_help = {name: jitscope("help", name).stdout for name in commands_in(jitscope("help").stdout)}
    assert set(sections) == set(shell_help) | set(debugger_help())
    for name, text in [*shell_help.items(), *debugger_help().items()]:
        for line in text.removeprefix("usage:").splitlines():
            assert line.startswith("TARGET is") or squeezed(line) in squeezed(sections[name])


def test_debuggers_own_help(debugger):
    topics = {f"jitscope {name}": text for name, text in debugger_help().items()}
    topics |= {name: debugger_help()[name] for name in ("gcinfo", "asmdiff")}
    said = debugger.run("help jitscope", *(f"help {topic}" for topic in topics))
    assert all(f"{name} " in said[0] for name in debugger_help())
    for text, shown in zip(topics.values(), said.outputs[1:]):
        for line in text.removeprefix("usage:").splitlines():
            assert squeezed(line) in squeezed(shown)


@pytest.mark.parametrize("debugger", GDBS, ids=str)
def test_gdb_completes_commands_and_options(debugger):
    said = debugger.run("complete jitscope sta", "complete jitscope stack --r", "complete gcinfo --")
    assert said[0].splitlines() == ["jitscope stack", "jitscope status"]
    assert said[1].splitlines() == ["jitscope stack --registers"]
    assert set(said[2].split()[1::2]) == set(options_in(debugger_help()["gcinfo"]))


def offered(*words):
    return dict(line.split("\t") for line in jitscope("complete", "--", *words).stdout.splitlines())


def test_every_command_and_option_is_offered():
    commands = commands_in(jitscope("help").stdout)
    assert "stack" in commands
    assert offered("") == offered("help", "") == commands
    for name in commands:
        assert offered(name, "-") == options_in(jitscope("help", name).stdout)


@pytest.mark.parametrize(
    "words",
    [["stack", "--core", ""], ["snapshot", "--", "--"], ["gdb", "--"], ["nonsense", "--"]],
    ids=" ".join,
)
def test_other_words_are_left_to_the_shell(words):
    assert offered(*words) == {}


# Types a line and a tab into a shell on a terminal, then goes to the line's start and has it echoed.
TYPIST = r"""
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; set -o emacs; PS1=ready:\\ "
zpty -r shell said '*ready: *'
zpty -w -n shell $3$'\t\C-aecho got""-line \n'
zpty -r shell said '*got-line*'$'\n'
print -r -- $said
zpty -d shell
"""
SHELLS = {
    "bash": ("bash --norc", "source /usr/share/bash-completion/bash_completion"),
    "zsh": ("zsh -f", 'fpath+=("$XDG_DATA_DIRS/zsh/site-functions"); autoload compinit; compinit -Du'),
}


@pytest.mark.parametrize("shell", [*SHELLS, "fish"])
@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("jitscope unw", "unwindinfo"),
        ("jitscope stack --reg", "--registers"),
        ("jitscope lines Sho", "Shop.dll"),
    ],
)
def test_tab_in_a_shell(prefix, shell, typed, completed, tmp_path):
    (tmp_path / "Shop.dll").touch()
    env = {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "XDG_DATA_DIRS": prefix / "share",
        "HOME": tmp_path,
        "TERM": "dumb",
    }
    if shell == "fish":
        said = run(["fish", "-c", f"complete -C '{typed}'"], env=env, cwd=tmp_path).stdout.partition("\t")[0]
    else:
        said = run(
            ["zsh", "-fc", TYPIST, "zsh", *SHELLS[shell], typed], env=env, cwd=tmp_path, timeout=60
        ).stdout
    assert said.split()[-1] == completed

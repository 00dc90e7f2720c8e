"""Text from a program stays text: in a terminal, in a debugger's commands, in JSON, Markdown and HTML."""

import html
import json
import re

import pytest

from harness import DEBUGGERS, RUNTIMES, Process, jitscope, jitscope_json, stack_threads
from harness.mono import DEBIAN_MONO, RECORD_VARIABLES, Mono
from hostile_program import HOSTILE, hostile_program

ACTS_ON_A_TERMINAL = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e]")
SHOWN = re.sub("[\0-\x1f\x9b\u202e]", lambda found: "\\x" + found[0].encode().hex(":"), HOSTILE).replace(
    ":", "\\x"
)
METHOD = f"Space{HOSTILE}.Type{HOSTILE}"


def assert_harmless(text):
    found = ACTS_ON_A_TERMINAL.search(text) or re.search("^!printf|ran42", text, re.M)
    assert not found, text[max(found.start() - 300, 0) : found.end() + 100]


def command_for(runtime, changed=False):
    options = {"options": RECORD_VARIABLES} if isinstance(runtime, Mono) else {}
    return runtime.command(hostile_program(runtime, changed), **options)


@pytest.fixture(scope="module", params=[RUNTIMES[-1], DEBIAN_MONO], ids=str)
def process(request):
    with Process(command_for(request.param)) as started:
        started.runtime = request.param
        yield started


def strings_in(value):
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for child in children for text in strings_in(child)]


@pytest.mark.parametrize(
    ("command", "kinds"),
    [
        ("stack", ["Space", "Type", "Method", "Dynamic", "Source"]),
        ("gcinfo", ["Type", "Method", "value"]),
        ("gcinfo Space*.Method*", ["Method"]),
        ("disasm --gc Space*.Method*", ["Method", "Static", "literal", "Source"]),
        ("unwindinfo Space*.Method*", ["Method"]),
        ("asmdiff Space*.Method* Program.Main", ["Method", "literal"]),
        ("status", []),
    ],
)
def test_commands(process, command, kinds):
    words = [*command.split(), "--pid", process.pid]
    status = int(command.startswith("asmdiff"))
    text, data = (jitscope(*words, *more, status=status, merge=True).stdout for more in ([], ["--json"]))
    assert_harmless(text + data)
    strings = " ".join(strings_in(json.JSONDecoder().raw_decode(data)[0]))
    for kind in kinds:
        assert kind + "\\" in text
        assert kind + (HOSTILE if kind != "literal" else "\\") in strings


def test_names_and_paths_are_exact(process):
    frames = stack_threads("--pid", process.pid)[process.tid]["frames"]
    (frame,) = (frame for frame in frames if (frame["function"] or "").endswith(f".Method{HOSTILE}"))
    assert frame["function"].startswith(METHOD) and frame["file"].endswith(f"/Source{HOSTILE}.cs")
    # The library is in the hostile folder, and only its file has this.
    assert any((frame["file"] or "").endswith("/probe.c") for frame in frames)
    assert "next();" in jitscope("disasm", "--pid", process.pid, "Space*.Method*").stdout


def test_files(process):
    assembly = hostile_program(process.runtime)
    text = jitscope("lines", assembly).stdout
    assert_harmless(text)
    assert f"copy{SHOWN}" in text
    assert f"copy{HOSTILE}" in strings_in(jitscope_json("lines", assembly))
    for command in (["lines"], ["gcinfo"], ["stack", "--core"], ["snapshot", "-o", "x", "--"], []):
        complaint = jitscope(*command, f"{assembly}.absent", status=None).stderr
        assert_harmless(complaint)
        assert SHOWN in complaint


def test_reports(process, tmp_path):
    sides = [tmp_path / f"{side}{HOSTILE}.snap" for side in "ab"]
    for changed, side in enumerate(sides):
        assert_harmless(jitscope("snapshot", "-o", side, "--", *command_for(process.runtime, changed)).stderr)
    page = tmp_path / f"{HOSTILE}.html"
    text = jitscope("asmdiff", *sides, "Space*.Method*", "--html", page, status=1, merge=True).stdout
    markdown = jitscope("asmdiff", *sides, "--markdown", status=1).stdout
    assert_harmless(text + markdown + page.read_text())
    assert f"Method{SHOWN}" in text and f"Method{SHOWN}" in html.unescape(page.read_text())
    assert "<b>%" not in page.read_text()
    outside_code = re.sub(r"^```diff$.*?^```$|(`+) [^\n]*? \1(?!`)", "", markdown, flags=re.M | re.S)
    assert "<b>%" in markdown and "<b>%" not in outside_code


@pytest.mark.parametrize("debugger", DEBUGGERS, ids=str)
def test_in_a_debugger(process, debugger):
    backtraces = debugger.run(debugger.backtrace_all, pid=process.pid)[0]
    level = re.search(r"#(\d+)\b[^\n]*\.Method\\", backtraces)[1]
    # By its id, since an idle thread of the runtime's may end between the two sessions.
    switch = (
        f"python next(t for t in gdb.selected_inferior().threads() if t.ptid[1] == {process.tid}).switch()"
    )
    thread = debugger.pick(switch, f"thread select -t {process.tid}")
    frame = debugger.pick("frame ", "frame select ") + level
    looks = debugger.pick(
        ["info locals", "info args", "print *this", "ptype *this", "info frame", "x/20i $pc", "info threads"],
        ["frame variable", "frame variable *this", "disassemble", "image lookup -v -a $pc", "source info"],
    )
    ours = ["jitscope disasm", "gcinfo", "jitscope status", "jitscope break Space*.Method*"]
    said = debugger.run(thread, "bt", frame, *looks, *ours, pid=process.pid)
    # GDB quotes a string as it does C's, where U+202E is a character.
    assert_harmless(re.sub(r"(?<=\\233)\u202e", "", backtraces + "".join(said.outputs)))
    for kind in ("Method", "Source", "argument", "boxed", "array", "field", "Constant", "Type"):
        assert kind + SHOWN in said.text
    assert '"value\\' in said[3] and "Python Exception" not in said.text

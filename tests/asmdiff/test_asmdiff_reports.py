"""The reports, and what happens to bad files and hostile names."""

import json
import os
import pty
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

from harness import JITSCOPE, jitscope, jitscope_json, require, run
from made_snapshots import (
    ARM64,
    IA64,
    METHOD,
    STRING,
    Body,
    Ref,
    compare,
    container,
    numbers,
    record,
    write,
)

FIXTURE = Path(__file__).with_name("format-1.snap")
HOSTILE = (
    "</code></summary></td><script>alert(1)</script>\\| ` ``` @all [x](http://x) &amp; %s%n \"'\n```\n# h"
)
ESCAPES = b"\x1b[2J\x07\r\xc2\x9b\xe2\x80\xae\xff"


@pytest.fixture
def pair(tmp_path):
    def side(name, sizes, number):
        bodies = [Body(["cdq"] * size + ["ret"], method) for method, size in sizes.items()]
        tuned = Body(["push rbx", *["cdq"] * 20, f"add eax, {number}", "ret"], "App.Tuned")
        return write(tmp_path / name, *bodies, tuned, facts=[("runtime", f"Runtime {number}")])

    return [
        side("a é.snap", {"App.Kept": 1, "App.Grew": 1, "App.GrewMore": 1, "App.Shrank": 9, "App.Old": 2}, 1),
        side("b.snap", {"App.Kept": 1, "App.Grew": 3, "App.GrewMore": 8, "App.Shrank": 4, "App.New": 3}, 2),
    ]


@pytest.fixture
def hostile_pair(tmp_path):
    text = HOSTILE.encode() + ESCAPES
    facts = [(name, text) for name in ("runtime", "setting", "caution")]
    return [
        write(
            tmp_path / f"<b>{mark}\x1b.snap",
            Body(["mov edi, 1", Ref(STRING, text + mark.encode()), "call rax"], text, HOSTILE, HOSTILE),
            Body(["call . + 64", Ref(METHOD, text)], mark.encode() + text),
            facts=facts,
        )
        for mark in "ab"
    ]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def render(markdown):
    command = [require("/usr/bin/cmark-gfm"), "--unsafe", "-e", "table", "-e", "autolink"]
    return Page(run(command, input=markdown).stdout)


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    with (
        subprocess.Popen([JITSCOPE, *arguments], stdout=theirs, env=variables),
        open(ours, "rb", 0) as terminal,
    ):
        os.close(theirs)
        text = b""
        try:
            while more := terminal.read(4096):
                text += more
        except OSError:
            pass
    return text.decode()


def test_the_summary_ranks_methods(pair):
    text = jitscope("asmdiff", *pair, status=1).stdout
    assert "1 same, 4 different, 0 unresolved, 1 only in A, 1 only in B" in text
    assert "41 -> 45 bytes (+4, +9.76%)" in text
    assert "Runtime 1" in text and "Runtime 2" in text
    assert re.findall(r"^\w[\w ]+(?= \(\d\)$)|App\.\w+", text, re.M) == [
        *["Regressions", "App.GrewMore", "App.Grew", "Improvements", "App.Shrank"],
        *["Changed at equal size", "App.Tuned", "Only in A", "App.Old", "Only in B", "App.New"],
    ]
    assert "App.Grew(" not in jitscope("asmdiff", *pair, "--top", 1, status=1).stdout


def test_json_has_the_promised_fields(pair):
    methods = jitscope_json("asmdiff", *pair, status=1)["methods"]
    assert {m["name"]: (m["size_a"], m["size_b"], m["verdict"]) for m in methods} == {
        "App.Grew": (2, 4, "different"),
        "App.GrewMore": (2, 9, "different"),
        "App.Kept": (2, 2, "same"),
        "App.New": (None, 4, "only_b"),
        "App.Old": (3, None, "only_a"),
        "App.Shrank": (10, 5, "different"),
        "App.Tuned": (25, 25, "different"),
    }


def test_views_of_one_method(pair):
    def view(*options):
        return jitscope("asmdiff", *pair, "Tuned", *options, status=1).stdout

    assert re.search(r"^0015 +add +eax, 0x1 +\| 0015 +add +eax, 0x2 +; constant$", view(), re.M)
    assert re.search(r"^- 0015 +add +eax, 0x1\n\+ 0015 +add +eax, 0x2 +; constant$", view("-u"), re.M)
    assert "$0x2, %eax" in view("--att")
    assert view("-u").count("cdq") == 20
    assert view("-u", "--context", 2).count("cdq") == 2
    assert jitscope("asmdiff", *pair, "App.Old", status=1).stdout.count("cdq") == 2
    assert "no method" in jitscope("asmdiff", *pair, "Absent", status=2).stderr


def test_only_the_changed_operand_is_coloured_and_only_on_a_terminal(pair):
    text = on_terminal("asmdiff", *pair, "Tuned")
    assert "eax, \x1b[31m0x1\x1b[m" in text and "eax, \x1b[32m0x2\x1b[m" in text
    assert "\x1b" not in on_terminal("asmdiff", *pair, "Tuned", NO_COLOR="1")


def test_a_change_at_the_end_of_a_long_operand_is_shown(tmp_path):
    compare(tmp_path, *(["mov edi, 1", Ref(STRING, "é" * 200 + end)] for end in "#$"))
    lines = jitscope("asmdiff", "a.snap", "b.snap", "Work", "-y", "-W", 100, cwd=tmp_path, status=1).stdout
    assert "#" in lines and "$" in lines and lines.count("é") == 400
    assert max(map(len, lines.splitlines())) <= 100


def test_markdown_renders_as_tables_and_listings(pair):
    page = render(jitscope("asmdiff", *pair, "--markdown", status=1).stdout)
    assert (page.tags.count("table"), page.tags.count("details"), page.tags.count("pre")) == (6, 4, 4)


def test_markdown_fits_in_a_comment(tmp_path):
    sides = [
        write(tmp_path / operator, *(Body([f"{operator} eax, ebx"] * 200, f"F{i}") for i in range(10)))
        for operator in ("add", "sub")
    ]
    text = jitscope("asmdiff", *sides, "--markdown", status=1).stdout
    assert 30_000 < len(text) < 65_536 and "left out" in text


def test_html_is_one_file_with_every_change(pair, tmp_path):
    jitscope("asmdiff", *pair, "--html", tmp_path / "report.html", status=1)
    html = (tmp_path / "report.html").read_text()
    assert "eax, <mark>0x2</mark>" in html and Page(html).tags.count("details") == 6
    assert not re.search(r"\bsrc=|url\(|href=\"[^#]|@import", html)


@pytest.mark.parametrize("options", [[], ["*"], ["*", "-u"], ["*", "--json"], ["--markdown"]], ids=str)
def test_names_cannot_act_on_a_terminal(hostile_pair, options):
    text = jitscope("asmdiff", *hostile_pair, *options, status=1).stdout
    assert "alert(1)" in text and "%s%n" in text
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]|^# h", text, re.M)
    if "--json" in options:
        assert any(method["name"].startswith(HOSTILE) for method in json.loads(text)["methods"])


def test_names_cannot_become_markup(hostile_pair, tmp_path):
    report = jitscope("asmdiff", *hostile_pair, "--markdown", "--html", tmp_path / "r.html", status=1)
    shown = HOSTILE.replace("\n", "\\x0a")
    html, markdown = Page((tmp_path / "r.html").read_text()), render(report.stdout)
    assert html.tags.count("script") == 1 and "code" not in html.tags
    assert html.text.count(shown) == html.text.count("alert(1)") > 10
    assert not {"script", "a", "b", "h1"} & set(markdown.tags) and markdown.tags.count("pre") == 1
    assert markdown.text.count(shown) >= 10


def refusal(*arguments):
    result = jitscope("asmdiff", *arguments, status=2, timeout=20)
    assert not result.stdout
    return result.stderr


def test_foreign_and_newer_files_are_refused(pair, tmp_path):
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    assert "neither a jitscope snapshot nor" in refusal(pair[0], tmp_path / "empty")
    assert "neither a jitscope snapshot nor" in refusal(JITSCOPE, pair[0])
    assert "not a regular file" in refusal(pair[0], tmp_path / "pipe")
    assert "No such file" in refusal(pair[0], tmp_path / "absent")
    assert "use a newer jitscope" in refusal(pair[0], write(tmp_path / "newer", version=2))
    assert re.search(
        "different CPUs.*x86-64.*arm64", refusal(pair[0], write(tmp_path / "arm", cpu=ARM64)), re.I
    )
    assert "no decoder" in refusal(*[write(tmp_path / "itanium", cpu=IA64)] * 2)
    assert "registers, frame" in refusal(*pair, "--ignore", "colour")


def test_malformed_contents_are_refused(pair, tmp_path):
    opening = record(1, numbers(62)) + record(2, b"F\0")
    body = numbers(1, 0, 0, 0, 0, 1) + b"\xc3"
    for contents in [
        b"",
        opening + numbers(4, 1 << 60),
        opening + record(2, b"unterminated"),
        opening + record(4, numbers(9) + body[1:]),
        opening + record(4, body + record(1, numbers(5, 0, 1, 0, 0))),
        opening + record(4, body + record(1, numbers(0, 0, 13, 0, 1 << 40))),
        opening + record(4, body + record(2, numbers(0, 2, 1))),
    ]:
        (tmp_path / "bad").write_bytes(container(contents))
        assert "bad: the snapshot is damaged" in refusal(pair[0], tmp_path / "bad")


def test_a_cut_or_flipped_file_is_refused(tmp_path):
    whole = FIXTURE.read_bytes()
    for position in range(20, len(whole), len(whole) // 40):
        flipped = whole[:position] + bytes([whole[position] ^ 0x10]) + whole[position + 1 :]
        for damaged in (whole[:position], flipped):
            (tmp_path / "bad").write_bytes(damaged)
            assert "damaged" in refusal(FIXTURE, tmp_path / "bad")


def test_records_of_a_later_release_are_skipped(tmp_path):
    later = write(tmp_path / "later", Body(["ret"], extra=record(77, b"new")), extra=record(99, b"new"))
    assert jitscope_json("asmdiff", write(tmp_path / "now", Body(["ret"])), later)["totals"]["same"] == 1


def test_a_file_of_format_1_still_opens():
    """Never make this file anew: it stands for the snapshots that users have saved."""
    report = jitscope_json("asmdiff", FIXTURE, FIXTURE, "Sample.*")
    assert report["a"]["runtime"].startswith(".NET 10")
    assert {method["verdict"] for method in report["methods"]} == {"same"}
    text = "\n".join(line["a"]["text"] for method in report["methods"] for line in method["lines"])
    for part in ['"naïve"', "Sample.Scale(double)", "Sample.total", "2.5", "table(L", ".try L"]:
        assert part in text
    listing = jitscope("disasm", FIXTURE, "Sample.Main").stdout
    assert '"naïve"' in listing and "Sample.cs" in listing

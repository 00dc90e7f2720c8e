"""Listings of native functions, and the command's errors."""

import os
import re
import shutil

import pytest

from harness import PROGRAMS, SCALE, Process, compile_c, jitscope, run, source_line
from listings import (
    HERE,
    assert_lengths_agree_with_objdump,
    encodings,
    method,
    referents,
    texts,
    whole_listing,
)

SOURCE = HERE / "shapes.c"


@pytest.fixture(scope="module", params=["-O0", "-O2", "-O2 -fno-pie -no-pie"])
def shapes(request):
    return compile_c(SOURCE, flags=request.param.split())


def comments(listing):
    return [part for row in listing["instructions"] for part in (row["comment"] or "").split("; ")]


def test_fields_are_followed_through_loads_and_calls(shapes):
    found = comments(method(shapes, "measure"))
    for field in ("next", "corners[2].x", "origin.x", "scale"):
        assert f"struct shape.{field}" in found
    assert "unit.origin.y" in found


def test_a_register_that_has_two_types_gets_no_field(shapes):
    assert not [comment for comment in comments(method(shapes, "either")) if "struct" in comment]


def test_callees_strings_and_constants_are_named(shapes):
    wanted = {("native", "last_shape"), ("native", "puts"), ("string", r'"measured\n"'), ("constant", "2.5")}
    assert wanted <= referents(method(shapes, "measure"))


def test_lines_come_with_their_source(shapes):
    line = source_line(SOURCE, "chain")
    assert (
        f"; shapes.c:{line}  unit.origin.y = shape->next->corners[2].x;"
        in jitscope("disasm", shapes, "measure").stdout
    )
    assert "shapes.c" not in jitscope("disasm", shapes, "measure", "--no-source").stdout


def test_source_with_crlf_and_escapes_stays_text(tmp_path):
    source = tmp_path / "añejo file.c"
    source.write_bytes(b"int main(void) {\r\n\treturn 0; /* \x1b[2J */\r\n}\r\n")
    run(["cc", "-g", source, "-o", tmp_path / "program"])
    assert (
        "; añejo file.c:2  return 0; /* \\x1b[2J */\n"
        in jitscope("disasm", tmp_path / "program", "main").stdout
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_source_as_editors_save_it(encoding, tmp_path):
    source = tmp_path / "main.c"
    text = "int main(void) {\r\r\n\n  return 0; /* año */\r}"
    source.write_bytes(text.encode())
    run(["cc", "-g", source, "-o", tmp_path / "program"])
    source.write_bytes(text.encode(encoding))
    shown = re.findall(r"; main\.c:(.*)", jitscope("disasm", tmp_path / "program", "main").stdout)
    assert shown == ["1  int main(void) {", "4  return 0; /* año */", "5  }"]


def test_edited_source_is_flagged(tmp_path):
    source = shutil.copy(SOURCE, tmp_path)
    run(["cc", "-g", source, "-o", tmp_path / "program"])
    assert jitscope("disasm", tmp_path / "program", "main").stderr == ""
    os.utime(tmp_path / "program", (0, 0))
    assert "shapes.c is newer than program" in jitscope("disasm", tmp_path / "program", "main").stderr


def test_a_switch_leads_to_its_cases(shapes):
    rows = method(shapes, "choose")["instructions"]
    line_at = {row["offset"]: row["line"] for row in rows}
    table = next(item for row in rows for item in row["references"] if item["kind"] == "table")
    first = source_line(SOURCE, "first")
    lines = [line_at[target] - first for target in table["targets"]]
    assert lines[:3] + lines[4:] == [0, 2, 4, 6, 8]


def test_data_among_instructions_is_not_decoded(shapes):
    listing = method(shapes, "skips_data")
    assert texts(listing) == ["jmp L1", ".byte 0x48, 0xb8, 0x01, 0x02", "mov eax, 0x2a", "ret"]
    assert texts(method(shapes, "skips_data", "--att"))[2] == "mov $0x2a, %eax"
    drawn = [
        re.search(r"<\+\d+> +([/|\\]\S*)|$", line)[1]
        for line in jitscope("disasm", shapes, "skips_data").stdout.splitlines()
        if "<+" in line
    ]
    assert drawn == ["/--", "|", "\\->", None]


def test_fused_pairs_are_marked():
    rows = method(compile_c(SOURCE, flags=["-O2"]), "choose")["instructions"]
    assert [row["text"].split()[0] for row in rows if row["fused"]] == ["ja"]


def test_a_stripped_function_is_found_by_its_address(shapes, tmp_path):
    original = method(shapes, "choose")
    run(["strip", shutil.copy(shapes, tmp_path / "stripped")])
    stripped = method(tmp_path / "stripped", original["instructions"][2]["address"])
    assert texts(stripped) == texts(original)
    assert stripped["name"].startswith("stripped+0x")


def test_a_process_and_its_libraries(tmp_path):
    with Process([compile_c(PROGRAMS / "deep.c", PROGRAMS / "probe.c")]) as process:
        assert method("--pid", process.pid, "probe_stop")["instructions"][0]["line"]
        listing = whole_listing("--pid", process.pid, pattern="*" if SCALE > 1 else "*[qm]*")
    assert re.search(r"^\w*qsort\w* in libc", listing, re.MULTILINE)
    # objdump takes fwait for a prefix of the next instruction.
    assert_lengths_agree_with_objdump([code for code in encodings(listing) if code != b"\x9b"], tmp_path)


def test_ia64_points_to_gdb(shapes, tmp_path):
    image = bytearray(shapes.read_bytes())
    image[18] = 50  # e_machine
    (tmp_path / "itanium").write_bytes(image)
    error = jitscope("disasm", tmp_path / "itanium", "main", status=2).stderr
    assert "no decoder for IA-64" in error
    assert "`disassemble`" in error


def test_errors_name_their_cause(shapes):
    for arguments, cause in [
        ([], "give --pid"),
        ([shapes], "and then METHOD"),
        ([shapes, "absent"], "matches 'absent'"),
        ([shapes, "0x7fffffff0000"], "no method or native function at 0x7fffffff0000"),
        ([shapes, "main", "--syntax", "masm"], "intel or att"),
        ([SOURCE, "main"], "is not a snapshot, a ReadyToRun image or an ELF file"),
    ]:
        assert cause in jitscope("disasm", *arguments, status=2).stderr


def test_a_missing_annotation_does_not_cost_the_listing(shapes):
    result = jitscope("disasm", shapes, "main", "--gc")
    assert "has no GC info" in result.stderr
    assert re.search(r"call +measure", result.stdout)

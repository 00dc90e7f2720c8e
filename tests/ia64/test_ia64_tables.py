"""`unwindinfo` on IA-64 files, against `readelf -u`.

JITSCOPE_IA64_FILES may name more files to compare, separated by colons.
"""

import os
import re
import struct
from pathlib import Path

import pytest

from harness import jitscope, jitscope_json
from ia64_cores import PT_UNWIND, binutil, link, segments
from ia64_recorded import PROGRAMS, core_path, program_path, records
from ia64_scenes import SOURCE

FILES = [program_path(name) for name in [*PROGRAMS, "gate.so"]]
FILES += [Path(path) for path in os.environ.get("JITSCOPE_IA64_FILES", "").split(":") if path]

ITEMS = {
    "mem_stack": "psp",
    "priunat_when_mem": "priunat-in-memory",
    "priunat_psprel": "priunat-in-memory",
    "priunat_sprel": "priunat-in-memory",
}


def item_names(text):
    return [name.removeprefix("ar.").removeprefix("@") for name in text.strip("[]").split(",") if name]


def place(fields):
    if "pspoff" in fields:
        return f"[psp{16 - int(fields['pspoff'].partition('-')[2], 16):+}]"
    if "spoff" in fields:
        return f"[sp{int(fields['spoff'], 16):+}]"
    return fields.get("treg") or fields.get("gr") or fields.get("grsave")


def translate(format, name, fields):
    """One of readelf's descriptors in the form of jitscope's JSON."""
    number = {key: int(value, 0) for key, value in fields.items() if re.fullmatch(r"\d+|0x\w+", value)}
    if name == "body":
        return {"kind": "body", "slots": number["rlen"]}
    if format[0] == "R":
        saves = item_names(fields.get("mask", ""))
        return {
            "kind": "prologue",
            "slots": number["rlen"],
            "saves": saves,
            "to": place(fields) if saves else None,
        }
    if format[0] == "X":
        predicate = int(fields.get("qp", "p0")[1:])
        move = {"saves": item_names(fields["reg"]), "to": place(fields), "time": number["t"]}
        return {"kind": "move", **move, "predicate": predicate}
    if name == "epilogue":
        return {"kind": "epilogue", "prologues": number["ecount"] + 1, "time": number["t"]}
    if format[0] == "B":
        return {"kind": name.removesuffix("_state"), "label": number["label"]}
    if name == "spill_mask":
        classes = enumerate(fields["imask"].strip("[]").replace(",", ""))
        names = {"f": "FR", "r": "GR", "b": "BR"}
        return {"kind": name, "times": [[slot, names[letter]] for slot, letter in classes if letter != "-"]}
    if name == "unwabi":
        return {"kind": "abi", "abi": number["abi"], "context": number["context"]}
    if name == "mem_stack_f":
        return {"kind": "frame", "size": number["size"], "time": number["t"]}
    if name in ("spill_base", "rp_br"):
        return {"kind": "return_link" if name == "rp_br" else name, "at": fields.get("reg") or place(fields)}
    masks = [item for key in ("grmask", "brmask", "frmask") for item in item_names(fields.get(key, ""))]
    if any(key.endswith("mask") for key in fields):
        return {"kind": "where", "saves": masks, "to": place(fields) or "the spill area"}
    stem = re.sub(r"_(when.*|gr|p?sprel|v)$", "", name)
    saves = [ITEMS.get(name) or ITEMS.get(stem, stem)]
    if "t" in fields:
        return {"kind": "when", "saves": saves, "time": number["t"]}
    return {"kind": "where", "saves": saves, "to": fields.get("reg") or place(fields)}


def without_padding(descriptors):
    while descriptors and descriptors[-1]["format"] == "R1" and not descriptors[-1]["slots"]:
        descriptors = descriptors[:-1]
    return descriptors


def by_readelf(path):
    for entry in re.split(r"\n(?=<)", binutil("readelf", "-u", path))[1:]:
        start, end, flags = re.search(r"\[(\w+)-(\w+)\].*\n.*flags=(\w+)", entry).groups()
        descriptors = []
        for format, name, text in re.findall(r"^\s+([RPBX]\d+):(\w+)\((.*)\)$", entry, re.MULTILINE):
            fields = dict(re.findall(r"(\w+)=(\[.*?\]|[^,]+)", text))
            if format == "P9":
                fields["gr"] = text.rpartition(",")[2]
            descriptors.append({"format": format, **translate(format, name, fields)})
        yield start, end, int(flags, 16), comparable(descriptors)


def comparable(descriptors):
    """readelf prints the target GR of an X record modulo 32. The recorded stacks check the rest of it."""
    for each in descriptors:
        if each["format"] in ("X2", "X4") and (each["to"] or "").startswith("r"):
            each["to"] = f"r{int(each['to'][1:]) % 32}"
    return without_padding(descriptors)


def procedures(*arguments):
    return jitscope_json("unwindinfo", *arguments)["procedures"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_descriptor_is_as_readelf_says(path):
    ours = [
        (each["start"], each["end"], each["flags"], comparable(each["descriptors"]))
        for each in procedures(path)
    ]
    theirs = list(by_readelf(path))
    assert len(ours) == len(theirs) > 0
    for our, their in zip(ours, theirs):
        assert our == their


def test_the_programs_use_every_format():
    formats = {each["format"] for path in FILES for one in procedures(path) for each in one["descriptors"]}
    counts = {"R": 3, "P": 10, "B": 4, "X": 4}
    assert formats == {f"{letter}{n}" for letter, count in counts.items() for n in range(1, count + 1)}


def as_hpux(contents, bits, base):
    """The table of a Linux file, laid out as HP-UX's linker does it."""
    (table,) = segments(contents, PT_UNWIND)
    word, unit = (">I", 4) if bits == 32 else (">Q", 8)
    header_at, table_at = 0x200, 0x218
    table_end = table_at + table.size // 8 * unit
    entries, infos = b"", bytes(-table_end % 8)
    for start, end, info in struct.iter_unpack("<QQQ", contents[table.offset : table.offset + table.size]):
        length, flags, version = struct.unpack_from("<IHH", contents, info)
        entries += b"".join(struct.pack(word, field) for field in (start, end, table_end + len(infos)))
        infos += struct.pack(">HHI", version, flags | 0x1000, length * 8 // unit)
        infos += contents[info + 8 : info + 8 + length * 8]
    unwind = struct.pack(">QQQ", 2 | (bits == 32) << 63, table_at, table_end) + entries + infos
    identity = b"\x7fELF" + bytes([bits // 32, 2, 1, 1])
    parts = [(PT_UNWIND, header_at, base + header_at, len(unwind)), (1, 0, base, header_at + len(unwind))]
    if bits == 32:
        headers = struct.pack(">16sHHIIIIIHHHHHH", identity, 2, 50, 1, 0, 52, 0, 0, 52, 32, 2, 0, 0, 0)
        headers += b"".join(
            struct.pack(">8I", kind, at, to, 0, size, size, 5, 8) for kind, at, to, size in parts
        )
    else:
        headers = struct.pack(">16sHHIQQQIHHHHHH", identity, 2, 50, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
        headers += b"".join(
            struct.pack(">II6Q", kind, 5, at, to, 0, size, size, 8) for kind, at, to, size in parts
        )
    return headers.ljust(header_at, b"\0") + unwind


@pytest.mark.parametrize("bits, base", [(32, 0x4000000), (64, 0x4000000000000000)])
def test_big_endian_hpux_files(tmp_path, bits, base):
    linux = program_path("mixed105")
    (tmp_path / "hpux").write_bytes(as_hpux(linux.read_bytes(), bits, base))
    found, wanted = procedures(tmp_path / "hpux"), procedures(linux)
    assert [each["descriptors"] for each in found] == [each["descriptors"] for each in wanted]
    for ours, original in zip(found, wanted):
        last_bundle = int(original["end"], 16) - 0x4000000000000000 + base - 16
        (searched,) = procedures(tmp_path / "hpux", hex(last_bundle))
        assert searched["start"] == ours["start"]
        assert searched["rule"] == procedures(linux, hex(int(original["end"], 16) - 16))[0]["rule"]


def test_where_is_a_name_a_glob_or_an_address(tmp_path):
    program = link(tmp_path / "program", SOURCE)
    assert [each["name"] for each in procedures(program.path, "*start")] == ["_start", "thread_start"]
    text = jitscope("unwindinfo", program.path, hex(program["outer_return"])).stdout
    assert text.startswith("outer  ")
    assert "frame of 48 bytes" in text
    assert text.endswith(": rp=r34 pfs=r33 psp=sp+48\n")
    assert procedures(program.path, hex(program["outer"]))[0]["rule"] == {"rp": "b0"}
    assert "is a leaf" in jitscope("unwindinfo", program.path, hex(program["system_call"]), status=2).stderr
    assert "is called nothing" in jitscope("unwindinfo", program.path, "nothing", status=2).stderr


def test_a_core_has_the_tables_of_its_program_and_of_the_gate():
    program = program_path("signal108")
    found = procedures("--core", core_path(records("signal108")[0]), "--exe", program)
    assert found == procedures(program) + procedures(program_path("gate.so"))


def test_other_files_are_refused_with_the_reason(tmp_path):
    link(tmp_path / "program", SOURCE)
    for path, reason in [
        (tmp_path / "program.o", "must be linked first"),
        (core_path(records("signal108")[0]), "give it with --core"),
        ("/bin/sh", "neither an IA-64 ELF file nor a ReadyToRun image"),
        (tmp_path / "absent", "No such file"),
    ]:
        assert reason in jitscope("unwindinfo", path, status=2).stderr

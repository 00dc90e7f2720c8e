"""Random methods of every format and architecture, through the command and through the shared library."""

import ctypes
import json
import random

import pytest

from gc_encoder import ARCHES, SLOT_BASES, Bits, encode, random_method
from harness import BUILD, SCALE, jitscope

ACTIVE, ABORTED, FUNCLET_PARENT, NO_UNTRACKED, FRAME_BASED_ONLY, SCRATCH = (1 << bit for bit in range(6))
AT_SAFEPOINT, IN_RANGE, ELSEWHERE = range(3)

KINDS = [(arch, version) for arch in ARCHES for version in (2, 3, 4, 5) if (arch, version) != ("riscv64", 5)]
every_kind = pytest.mark.parametrize(("arch", "version"), KINDS)


def decode(text, *options):
    return jitscope("gcinfo", "--hex", "-", *options, input=text).stdout


@every_kind
def test_round_trip(arch, version):
    choose = random.Random(f"{arch} {version}")
    methods = [random_method(choose, arch, version) for _ in range(100 * SCALE)]
    text = "".join(encode(method, arch, version, choose).hex() + "\n" for method in methods)
    lines = decode(text, "--format", version, "--arch", arch).splitlines()
    for method, line in zip(methods, lines, strict=True):
        assert json.loads(line) == method


class Query(ctypes.Structure):
    _fields_ = (
        ("offset", ctypes.c_uint32),
        ("flags", ctypes.c_uint),
        ("bases", ctypes.POINTER(ctypes.c_uint64)),
    )


def expected_position(method, version, offset, flags):
    safepoints = dict(method["safepoints"])
    if offset in safepoints and not flags & ABORTED:
        return AT_SAFEPOINT, safepoints[offset]
    if version < 4 and not flags & ACTIVE:
        offset -= 1
    spans = [live for start, end, live in method["range_live"] if start <= offset < end]
    return (IN_RANGE, spans[0]) if spans else (ELSEWHERE, [])


def expected_slots(method, arch, position, tracked, flags, bases):
    def is_scratch(slot):
        if "reg" in slot:
            return slot["reg"] not in ARCHES[arch].preserved
        return bases[slot["base"]] + slot["offset"] < bases["sp"] + method["header"]["outgoing_area_size"]

    slots = method["slots"]
    if flags & FUNCLET_PARENT and method["header"]["report_only_leaf"]:
        return []
    live = [index for index in tracked if flags & SCRATCH or not is_scratch(slots[index])]
    if not flags & (FUNCLET_PARENT | NO_UNTRACKED) and (position != ELSEWHERE or not method["interruptible"]):
        live += [index for index, slot in enumerate(slots) if "untracked" in slot]
    return [index for index in live if not flags & FRAME_BASED_ONLY or slots[index].get("base") == "frame"]


@every_kind
def test_live_slots_under_every_flag(arch, version):
    library = ctypes.CDLL(BUILD / "lib" / "libjitscope.so")
    library.js_gc_decode.restype = ctypes.c_void_p
    choose = random.Random(f"flags {arch} {version}")
    bases = {"caller_sp": 0x10400, "sp": 0x10000, "frame": 0x10100}
    stored_bases = (ctypes.c_uint64 * 3)(*(bases[name] for name in SLOT_BASES))
    for _ in range(25 * SCALE):
        method = random_method(choose, arch, version)
        blob = encode(method, arch, version, choose)
        size = ctypes.c_size_t(len(blob))
        info = ctypes.c_void_p(library.js_gc_decode(blob, size, version, list(ARCHES).index(arch), None))
        assert info
        edges = [0, *(edge for *edges, _ in method["safepoints"] + method["range_live"] for edge in edges)]
        for flags in range(SCRATCH * 2):
            offset = choose.choice(edges) + choose.choice([0, 0, ARCHES[arch].code_unit])
            live, position = (ctypes.c_uint64 * 8)(), ctypes.c_int()
            query = Query(offset, flags, stored_bases)
            assert library.js_gc_live_slots(info, ctypes.byref(query), live, ctypes.byref(position), None) & 1
            found = [slot for slot in range(len(method["slots"])) if live[slot // 64] >> slot % 64 & 1]
            where, tracked = expected_position(method, version, offset, flags)
            assert (position.value, found) == (
                where,
                expected_slots(method, arch, where, tracked, flags, bases),
            )
        library.js_gc_free(info)


def fat_start(code_length, safepoints, ranges):
    """Format 4 for x64, up to the safepoints."""
    bits = Bits()
    bits.put(1, 11)
    for value, base in [(code_length, 8), (0, 3), (safepoints, 2), (ranges, 1)]:
        bits.number(value, base)
    return bits


def test_huge_counts_in_a_small_blob_are_refused():
    slots = fat_start(100, 0, 0)
    slots.put(1)
    slots.number(1 << 30, 2)
    blobs = [fat_start(1 << 30, 1 << 29, 0), fat_start(1 << 30, 0, 1 << 29), slots]
    text = "".join(bits.bytes().hex() + "\n" for bits in blobs) + "ff" * 100_000 + "\n"
    errors = [json.loads(line)["error"] for line in decode(text, "--format", 4).splitlines()]
    assert [error.split(" at bit ")[0] for error in errors] == ["GC info is truncated"] * 3 + [
        "GC info is corrupt"
    ]


def test_a_huge_range_is_one_span():
    bits = fat_start(1 << 30, 0, 1)
    bits.number(0, 6)
    bits.number((1 << 30) - 1, 6)
    bits.put(1)
    bits.number(1, 2)
    bits.put(0, 11)  # no stack slots; rax, without flags; no chunks
    assert json.loads(decode(bits.bytes().hex(), "--format", 4))["range_live"] == [[0, 1 << 30, []]]


def test_each_line_of_a_file_has_its_answer(tmp_path):
    path = tmp_path / "blobs é.txt"
    path.write_bytes(b"\xef\xbb\xbf81e00480144f01\r\n81 E0 04 80 14 4F 01\n\n81e\n81\x1bz\n81e00480144f01")
    output = jitscope("gcinfo", "--hex", path, "--format", 4, "--json").stdout
    first, spaced, empty, odd, junk, last = map(json.loads, output.splitlines())
    assert first["interruptible"] == [[10, 154]]
    assert first == spaced == last
    assert "truncated at bit 0" in empty["error"]
    assert "column 4" in odd["error"]
    assert "column 3" in junk["error"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--hex", "-"], "needs --format"),
        (["--hex", "-", "--format", 1], "needs --format"),
        (["--hex", "-", "--format", 4, "--arch", "x86"], "'x86' is not supported"),
        (["--hex", "/nonexistent", "--format", 4], "cannot open /nonexistent"),
        (["--hex", "/", "--format", 4], "cannot read /"),
        (["--format", 4], "go with --hex"),
    ],
)
def test_bad_requests_are_explained(arguments, cause):
    assert cause in jitscope("gcinfo", *arguments, status=2).stderr


def test_blobs_between_carriage_returns_are_not_taken_for_one():
    (line,) = decode("81e00480144f01\r81e00480144f01\r", "--format", 4).splitlines()
    assert "column 15 is a carriage return" in json.loads(line)["error"]

"""Both forms of arm64 unwind data, against the instructions that llvm-readobj makes of them."""

import itertools
import json
import re
import struct
from pathlib import Path

import pytest

from emulated import usually_on
from harness import SCALE, require, run, tool
from harness.pe import PeImage

LLVM = Path("/usr/bin")
PACKED_SIZE = 400


def ours(functions):
    lines = "".join(f"{entry:x} {record.hex(' ')}\n" for entry, record in functions)
    return [json.loads(line) for line in run([tool("arm64_rules")], input=lines).stdout.splitlines()]


def theirs(functions, folder):
    """llvm-readobj's text for each, from an object file that has nothing else."""
    source = ['.section .pdata,"dr"']
    source += [
        f".word f@IMGREL, {f'x{number}@IMGREL' if record else entry}"
        for number, (entry, record) in enumerate(functions)
    ]
    source += ['.section .xdata,"dr"']
    source += [
        f"x{n}: .byte {','.join(map(str, record))}" for n, (_, record) in enumerate(functions) if record
    ]
    source += [".text", "f: ret", ""]
    assembler = [
        require(LLVM / "llvm-mc"),
        "-triple=aarch64-windows",
        "-filetype=obj",
        "-o",
        folder / "all.obj",
    ]
    run(assembler, input="\n".join(source))
    return run([LLVM / "llvm-readobj", "--unwind", folder / "all.obj"]).stdout.split("RuntimeFunction {")[1:]


def instructions(text):
    lines = (line.rpartition("; ")[2].strip() for line in text.strip().splitlines())
    return [line.replace("fp", "x29").replace("lr", "x30") for line in lines if line != "end"]


def rule_after(prolog):
    """Runs instructions, of a prolog or of an epilog backwards, with the CFA as address 0."""
    sp, fp, saves, last = 0, None, {}, None
    for text in prolog:
        name, *operands = re.findall(r"[\w-]+", text)
        amount = int(operands[-1]) if operands and operands[-1][-1].isdigit() and "#" in text else 0
        if text.startswith(("save next", "restore next")):
            if last in saves and last < "x29":
                saves.update({f"x{int(last[1:]) + n}": saves[last] + 8 * n for n in (1, 2)})
                last = f"x{int(last[1:]) + 2}"
        elif name in ("mov", "add", "sub") and "x29" in operands:
            fp = sp + amount
        elif name in ("sub", "add"):
            sp -= amount
        elif name[:2] in ("st", "ld"):
            moves = "!" in text or "], " in text
            sp -= abs(amount) if moves else 0
            last = operands[operands.index("sp") - 1]
            for index, register in enumerate(operands[: operands.index("sp")]):
                if register[0] == "x" and int(register[1:]) >= 19:
                    saves[register] = sp + (0 if moves else amount) + 8 * index
    cfa = ["sp", -sp] if fp is None else ["x29", -fp]
    return [cfa, {register: ["cfa", offset] for register, offset in saves.items()}]


def rule_at(rows, offset):
    return [row for row in rows if row[0] <= offset][-1][1:]


def check(text, rows):
    """Gives how many instructions were compared."""
    assert not isinstance(rows, str), (rows, text)
    assert all("x30" in saves for _, (base, _), saves in rows if base == "x29"), text
    size = int(re.search(r"FunctionLength: (\d+)", text)[1])
    prolog = instructions(re.search(r"Prologue \[(.*?)\n *\]\n", text, re.S)[1])[::-1]
    expected = {4 * done: prolog[:done] for done in range(len(prolog) + 1)}
    epilogs = [
        (4 * int(at), codes) for at, codes in re.findall(r"StartOffset: (\d+).*?\[(.*?)\n *\]\n", text, re.S)
    ]
    for start, epilog in ((start, instructions(codes)[::-1]) for start, codes in epilogs):
        expected.update({start + 4 * done: epilog[: len(epilog) - done] for done in range(len(epilog) + 1)})
    if "Fragment: No" in text:
        epilog = [each for each in prolog if not re.match(r"(mov|add) x29|stp x[0246], .*\]$", each)]
        expected.update({size - 4 * (left + 1): epilog[:left] for left in range(len(epilog) + 1)})
    if "Fragment: Yes" in text:
        expected = {0: prolog, size - 4: prolog}
    for offset, done in expected.items():
        assert offset >= size or rule_at(rows, offset) == rule_after(done), (offset, text)
    return len(expected)


def records_of(path):
    """The distinct .xdata records that a ReadyToRun image's exception directory points to."""
    image, records = PeImage(path), set()
    for _, rva in struct.iter_unpack("<II", image.function_table):
        first, second = struct.unpack_from("<II", image.memory, rva)
        words = (
            1 + (first >> 22 & 31) + (first >> 27)
            if first >> 22
            else 2 + (second & 0xFFFF) + (second >> 16 & 255)
        )
        records.add(struct.pack("<I", first & ~(1 << 20)) + image.memory[rva + 4 : rva + 4 * words])
    return sorted(records)


def check_all(functions, folder):
    texts = theirs(functions, folder)
    assert len(texts) == len(functions)
    print(f"{len(texts)} functions, {sum(map(check, texts, ours(functions)))} instructions")


@usually_on(10)
def test_the_class_library(runtime, tmp_path):
    records = records_of(runtime.framework / "System.Private.CoreLib.dll")
    assert len(records) > 5000
    check_all([(0, record) for record in records[:: 1 if SCALE > 1 else 5]], tmp_path)


def test_packed_forms(tmp_path):
    choices = itertools.product((1, 2), (0, 1, 2, 7), range(11), (0, 1), (0, 1, 3), (16, 40, 300))
    entries = [
        form
        | PACKED_SIZE // 4 << 2
        | floats << 13
        | generals << 16
        | homes << 20
        | chaining << 21
        | frame << 23
        for form, floats, generals, homes, chaining, frame in choices
        # Arm's own description leaves these open.
        if not (generals == 1 and chaining == 1)
        and not (homes and not generals and not floats and chaining != 1)
    ]
    check_all([(entry, b"") for entry in entries], tmp_path)


def record(codes, *, epilog_at_end=None):
    codes = bytes.fromhex(codes)
    codes += b"\xe4" * (-len(codes) % 4)
    epilog = 0 if epilog_at_end is None else 1 << 21 | epilog_at_end << 22
    return 0, struct.pack("<I", 25 | epilog | len(codes) // 4 << 27) + codes


FRAME = {"x29": ["cfa", -32], "x30": ["cfa", -24]}


def test_codes_that_dotnet_does_not_write(tmp_path):
    check_all([record(codes) for codes in ("e6 e6 26 e4", "d642 d421 e0001000 e4", "de21 da03 e4")], tmp_path)


def test_codes_that_older_llvm_does_not_know():
    any_register, signed = ours([record("e71405 e77503 fc e4"), (1 | 25 << 2 | 2 << 21 | 2 << 23, b"")])
    pair = {"x21": ["cfa", -64], "x22": ["cfa", -56]}
    assert any_register[1:] == [
        [4, ["sp", 0], {}],
        [8, ["sp", 64], pair],
        [12, ["sp", 64], {**pair, "x20": ["cfa", -24]}],
    ]
    assert [rule_at(signed, offset)[0] for offset in (4, 8, 12, 88, 92)] == [
        ["sp", 0],
        ["sp", 32],
        ["x29", 32],
        ["sp", 32],
        ["sp", 0],
    ]


def test_fragment_and_last_epilog():
    (rows,) = ours([record("e5 e1 83 e4", epilog_at_end=2)])
    assert rows == [[0, ["x29", 32], FRAME], [92, ["sp", 32], FRAME], [96, ["sp", 0], {}]]


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (record("e1 e1 e1 e1"), "an unwind record"),
        (record("f0 e4"), "unwind code 0xf0 is not known"),
        (record("cbc0 e4"), "names a register that does not exist"),
        (record("83 e1 e4"), "uses fp after restoring it"),
        (record("e6 e4"), "next pair before any first"),
        (record("e0ffffff" * 5 + "e4"), "over a gigabyte"),
        ((3 | 100 << 2, b""), "unknown form"),
        ((1 | 100 << 2 | 10 << 16, b""), "saves more than its frame holds"),
    ],
)
def test_bad_data_is_refused(function, cause):
    assert cause in ours([function])[0]

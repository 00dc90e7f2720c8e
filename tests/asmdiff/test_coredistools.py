"""libcoredistools.so, loaded by name as SuperPMI loads it."""

import ctypes as c
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BUILD, exports
from made_snapshots import ARM64 as ARM64_MACHINE
from made_snapshots import assemble

HOST, X86, X64, THUMB, ARM64 = range(5)
LIBRARY = BUILD / "lib" / "libcoredistools.so"
BLOCK = [c.c_void_p, c.c_char_p, c.c_size_t]
Printer = c.CFUNCTYPE(None, c.c_char_p, c.c_void_p)
Comparator = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_size_t, c.c_size_t, c.c_int64, c.c_int64)
Munger = c.CFUNCTYPE(
    c.c_bool, c.c_void_p, c.c_size_t, c.c_size_t, *[c.POINTER(c.c_uint64)] * 2, *[c.POINTER(c.c_uint32)] * 2
)
EXPORTS = {
    "InitDisasm": (c.c_void_p, [c.c_int]),
    "InitBufferedDisasm": (c.c_void_p, [c.c_int]),
    "NewDisasm": (c.c_void_p, [c.c_int, c.c_void_p]),
    "FinishDisasm": (None, [c.c_void_p]),
    "InitBufferedDiffer": (c.c_void_p, [c.c_int, c.c_void_p]),
    "NewDiffer": (c.c_void_p, [c.c_int, c.c_void_p, c.c_void_p]),
    "NewDiffer2": (c.c_void_p, [c.c_int, c.c_void_p, c.c_void_p, c.c_void_p]),
    "FinishDiff": (None, [c.c_void_p]),
    "DisasmInstruction": (c.c_size_t, [c.c_void_p, *BLOCK]),
    "DumpInstruction": (c.c_size_t, [c.c_void_p, *BLOCK]),
    "DumpCodeBlock": (None, [c.c_void_p, *BLOCK]),
    "NearDiffCodeBlocks": (c.c_bool, [c.c_void_p, c.c_void_p, *BLOCK, *BLOCK]),
    "DumpDiffBlocks": (None, [c.c_void_p, *BLOCK, *BLOCK]),
    "GetOutputBuffer": (c.c_char_p, []),
    "ClearOutputBuffer": (None, []),
}


@pytest.fixture(scope="module")
def api():
    library = c.CDLL(str(LIBRARY))
    for name, (result, arguments) in EXPORTS.items():
        getattr(library, name).restype, getattr(library, name).argtypes = result, arguments
    return library


class Printing:
    """Print controls that note each message's channel and format, with its first argument if that is text."""

    def __init__(self):
        self.messages = []
        self.control = (Printer * 4)(*map(self._printer, ["error", "warning", "log", "dump"]))

    def _printer(self, channel):
        def note(text, first):
            self.messages.append((channel, c.string_at(first) + text[2:] if text.startswith(b"%s") else text))

        return Printer(note)


def x64(*lines):
    return assemble(lines)[0]


def arm64(*lines):
    return assemble(lines, ARM64_MACHINE)[0]


def near(api, target, left, right, comparator=None, munger=None):
    printing = Printing()
    callbacks = [comparator and Comparator(comparator), munger and Munger(munger)]
    differ = api.NewDiffer2(target, printing.control, *callbacks)
    equal = api.NearDiffCodeBlocks(differ, 77, 0x10002, left, len(left), 0x58004, right, len(right))
    api.FinishDiff(differ)
    assert len(printing.messages) == (not equal)
    return equal or printing.messages[0]


def test_it_exports_the_fifteen_names_and_libjitscope_none_of_them():
    assert exports(LIBRARY) == set(EXPORTS)
    assert not exports(BUILD / "lib" / "libjitscope.so") & set(EXPORTS)


@pytest.mark.parametrize(
    "target, code, text",
    [
        (X64, "f0480fb10f", "lock cmpxchg\t"),
        (X64, "62f37d4825c1ff", "vpternlogd\tzmm0"),
        (X86, "40", "inc\teax"),
        (THUMB, "7047", "bx\tlr"),
        (THUMB, "41f23420", "movw\tr0"),
        (ARM64, "2000028b", "add\tx0, x1, x2"),
    ],
)
def test_lengths_and_text(api, target, code, text):
    code = bytes.fromhex(code)
    disassembler = api.InitBufferedDisasm(target)
    api.ClearOutputBuffer()
    assert api.DisasmInstruction(disassembler, 0x1000, code + bytes(8), len(code) + 8) == len(code)
    assert api.DisasmInstruction(disassembler, 0x1000, code, len(code) - 1) == 0
    assert api.GetOutputBuffer() == b""
    assert api.DumpInstruction(disassembler, 0x1000, code, len(code)) == len(code)
    assert re.fullmatch(f"1000: {code.hex(' ')} *\t{text}.*\n", api.GetOutputBuffer().decode())
    api.FinishDisasm(disassembler)


def test_print_controls(api):
    printing = Printing()
    assert api.NewDisasm(99, printing.control) is None
    disassembler = api.NewDisasm(X64, printing.control)
    api.DumpCodeBlock(disassembler, 0x1000, b"\x90\xc3\x06", 3)
    api.FinishDisasm(disassembler)
    assert [channel for channel, _ in printing.messages] == ["error", *["dump"] * 5, "error", "dump"]


def test_dumping_both_blocks(api):
    differ = api.InitBufferedDiffer(X64, None)
    api.ClearOutputBuffer()
    api.DumpDiffBlocks(differ, 0x10, b"\x90", 1, 0x20, b"\xc3", 1)
    api.FinishDiff(differ)
    assert re.search(
        r"Left.*\n10: 90 +\tnop\n.*Right.*\n20: c3 +\tret\n", api.GetOutputBuffer().decode(), re.S
    )


@pytest.mark.parametrize(
    "left, right, reason",
    [
        ("add eax, ebx", "sub eax, ebx", b"OpCode"),
        ("shr eax, 3", "sar eax, 3", b"OpCode"),
        ("movzx eax, bl", "movsx eax, bl", b"OpCode"),
        ("vaddsd xmm0, xmm1, xmm2", "vmulsd xmm0, xmm1, xmm2", b"OpCode"),
        ("call . + 999", "jmp . + 999", b"OpCode"),
        ("ret", "int3", b"OpCode"),
        ("add eax, ebx", "add eax, ecx", b"Operand Register"),
        ("mov eax, [rbx]", "mov [rbx], eax", b"Operand Kind"),
        ("nop; xor eax, eax", "xor eax, eax; nop", b"Instruction Size"),
        ("nop", "nop; nop", b"Code Size"),
        (".byte 6", ".byte 6", b"Decode Failure"),
    ],
)
def test_no_comparator_can_excuse_these(api, left, right, reason):
    assert near(api, X64, x64(left), x64(right), lambda *_: True)[1].startswith(reason)


def test_opcodes_count_on_every_target(api):
    pairs = {X86: ("01d8", "29d8"), THUMB: ("8818", "881a"), ARM64: ("2000028b", "200002cb")}
    for target, pair in pairs.items():
        add, subtract = map(bytes.fromhex, pair)
        assert near(api, target, add, add) is True
        assert near(api, target, add, subtract, lambda *_: True)[1].startswith(b"OpCode")


def test_the_comparator_gets_unequal_numbers_as_they_are_encoded(api):
    def asked(target, left, right):
        calls = []
        assert near(api, target, left, right)[1].startswith(b"Immediate Operand Value")
        assert near(api, target, left, right, lambda *call: not calls.append(call)) is True
        return calls

    left = x64("call . + 0x105", "call . + 9", "mov dword ptr [rip - 8], 3", "movabs rax, 1 << 40")
    right = x64("call . + 0x205", "call . + 9", "mov dword ptr [rip + 8], 3", "movabs rax, 1 << 41")
    assert asked(X64, left, right) == [
        (77, 0, 5, 0x100, 0x200),
        (77, 10, 10, -8, 8),
        (77, 20, 10, 1 << 40, 1 << 41),
    ]
    left, right = arm64("bl . + 16", ".inst 0xb0000000"), arm64("bl . - 8", ".inst 0xd0000000")
    assert asked(ARM64, left, right) == [(77, 0, 4, 4, -2), (77, 4, 4, 1, 2)]
    assert asked(THUMB, bytes.fromhex("02e0 0148"), bytes.fromhex("04e0 0248")) == [
        (77, 0, 2, 4, 8),
        (77, 2, 2, 4, 8),
    ]


def test_the_munger_folds_several_instructions_into_one_constant(api):
    left, right = bytes.fromhex("41f23420 c5f27860 7047"), bytes.fromhex("44f22130 c8f26570 7047")

    def munger(skip_right):
        def munge(_, offset, length, a, b, skip_a, skip_b):
            a[0], b[0], skip_a[0], skip_b[0] = 0x56781234, 0x87654321, 1, skip_right
            return (offset, length) == (0, 4)

        return munge

    def whole_constants(*call):
        return call[3:] == (0x56781234, 0x87654321)

    assert near(api, THUMB, left, right, whole_constants) is not True
    assert near(api, THUMB, left, right, whole_constants, munger(1)) is True
    assert near(api, THUMB, left, right, None, munger(1))[1].startswith(b"Munged")
    for overshoot in (2, 2**32 - 1):
        assert near(api, THUMB, left, right, whole_constants, munger(overshoot)) is not True


def test_threads_share_a_handle(api):
    disassembler = api.InitDisasm(HOST)
    forms = [bytes([rex, 0x8B, 0x04, sib]) for rex in range(0x40, 0x50) for sib in range(256) if sib & 7 != 5]
    with ThreadPoolExecutor(4) as pool:
        sizes = pool.map(
            lambda _: {api.DisasmInstruction(disassembler, 0, form, 4) for form in forms}, range(4)
        )
        assert list(sizes) == [{4}] * 4
    api.FinishDisasm(disassembler)

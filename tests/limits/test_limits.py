"""Inputs just past the limits of docs/limits.md, and small ones that claim to be huge."""

import struct
import sys

import pytest

from harness import PROGRAMS, ROOT, Process, program, run

# ruff: noqa: E402
sys.path += [str(ROOT / "tests" / area) for area in ("asmdiff", "formats", "fuzz", "gcinfo")]

import mdb_32_writer as mdb
from gc_encoder import Bits
from limit_runs import GIB, MIB, capped, patched
from made_snapshots import MAGIC, X64, container, numbers, record
from make_samples import ET_CORE, ET_DYN, NT_FILE, NT_PRSTATUS, PT_LOAD, PT_NOTE, SAMPLES, elf, note, words

FILE_SIZE, MEMORY_SIZE = 96, 104  # where an ELF file has them, for its first segment
IMAGE = (SAMPLES / "assembly" / "x64.dll").read_bytes()


def snapshot_of_zeros(size):
    """Each block of the zstd frame is one byte, repeated."""
    block = 1 << 17
    repeat = [(block << 3 | 2 | is_last).to_bytes(3, "little") + b"\0" for is_last in (0, 1)]
    frame = (
        b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", size) + repeat[0] * (size // block - 1) + repeat[1]
    )
    return MAGIC + struct.pack("<I", 1) + frame


def snapshot(records, name=b"M"):
    return container(record(1, numbers(X64)) + record(2, name + b"\0") + records)


def body(code=b"\xc3"):
    return record(4, numbers(1, 0, 0, 0, 0, len(code)) + code)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: snapshot_of_zeros(GIB + MIB), "more than the limit of 1 GiB"),
        (lambda: snapshot_of_zeros(GIB), "expands more than 256 times"),
        (lambda: snapshot_of_zeros(64 * MIB), "names no CPU"),
        (lambda: snapshot(body() * 2_000_001), "more than 2000000 methods"),
        (lambda: snapshot(record(3, numbers(1, 1)) * 65_537), "more than 65536 facts"),
        (lambda: snapshot(body(bytes(16 * MIB + 1))), "a method of more than 16 MiB"),
        (lambda: snapshot(body(), name=b"M" * (MIB + 1)), "a string of more than 1 MiB"),
        (lambda: snapshot(record(4, numbers(1, 0, 0, 0, 0, 1 << 60))), "malformed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_snapshots(file, make, cause):
    assert cause in capped("disasm", file(make()), "M")


def test_a_snapshot_at_its_limits_is_read(file):
    contents = snapshot(record(3, numbers(1, 1)) * 65_536 + body(), name=b"M" * MIB)
    assert "ret" in capped("disasm", file(contents), "*", status=0)


def test_an_embedded_pdb_that_claims_4_gb(file):
    image = patched(IMAGE, IMAGE.index(b"MPDB") + 4, "<I", 2**32 - 1)
    assert "larger than 256 MiB" in capped("lines", file(image))


def test_sections_of_an_assembly(file):
    (header,) = struct.unpack_from("<I", IMAGE, 0x3C)
    assert "more than 96 sections" in capped("lines", file(patched(IMAGE, header + 6, "<H", 97)))


def test_sections_of_ready_to_run_code(file):
    image = patched(IMAGE, IMAGE.index(b"RTR\0") + 12, "<I", 1025)
    assert "claims 1025 sections" in capped("gcinfo", file(image))


def test_a_huge_symbol_file(file):
    assembly = program("Demo")
    file(assembly.with_suffix(".pdb").read_bytes(), size=GIB + 1, name="Demo.pdb")
    # The PDB would else be found where it was built.
    moved = file(assembly.read_bytes().replace(b"/Demo.pdb", b"/Gone.pdb"), name="Demo.dll")
    assert "larger than 1024 MB" in capped("lines", moved)


def lines_of(file, paths, name="M", size=0, change=lambda contents: contents):
    methods = [
        mdb.Method(0x06000000 + number, name, number, ((1, 0),)) for number in range(1, len(paths) + 1)
    ]
    contents = change(mdb.write([mdb.Source(path) for path in paths], methods))
    return capped("lines", file(contents, size), status=0)


def test_names_in_a_symbol_file(file):
    assert "a" * 8192 in lines_of(file, ["a" * 8192])
    assert "longer than 8192 bytes" in lines_of(file, ["a" * 8193])
    assert "longer than 8192 bytes" in lines_of(file, ["a"], name="M" * 8193)


def test_all_paths_of_a_symbol_file(file):
    assert "the paths take more than 64 MiB" in lines_of(file, ["a" * 8192] * 8200)[-1000:]


def test_the_lines_of_one_method(file):
    def claim_many(contents):
        entry = contents.index(mdb.words(1, 0x06000001, 1, 1))
        return patched(contents, entry + 7 * 4, "<I", 2**32 - 1)

    assert "there are more than 4194304" in lines_of(file, ["a"], size=GIB, change=claim_many)


def test_an_endless_line_of_gc_info():
    assert "longer than 64 MiB" in capped("gcinfo", "--hex", "/dev/zero", "--format", 4)


def gc_info(file, untracked, safepoints):
    """Format 4 for x64. Safepoints are all at offset 0, and there is one tracked register, never live."""
    bits = Bits()
    bits.put(1, 11)
    for value, base in [(1 << 20, 8), (0, 3), (safepoints, 2), (0, 1)]:
        bits.number(value, base)
    bits.put(0, 20 * safepoints)
    bits.put(1)
    bits.number(1, 2)
    bits.put(1)
    bits.number(0, 2)
    bits.number(untracked, 1)
    line = bits.bytes().hex() + "00" * (2 * untracked + safepoints + 16)
    return capped("gcinfo", "--hex", file(line.encode()), "--format", 4, status=0)


def test_slots_of_gc_info(file):
    assert '"error"' not in gc_info(file, 1000, 1000)
    assert "more than 1048576 slots" in gc_info(file, 1 << 20, 0)


def test_live_sets_that_are_many_large_and_empty(file):
    assert "more than 256 MiB to list" in gc_info(file, 1 << 18, 1 << 20)


def test_notes_of_a_core(file):
    core = elf(ET_CORE, X64, [(PT_NOTE, 0, b"")])
    core = patched(core, FILE_SIZE, "<Q", 10 * GIB)
    assert "notes exceed 256 MiB" in capped("stack", "--core", file(core, size=10 * GIB))


def test_mapped_files_of_a_core(file):
    """Each lies in one large segment, and begins with an ELF header."""
    count, size = 65_537, 256
    module = patched(elf(ET_DYN, X64, [(PT_LOAD, 120, b"")]), MEMORY_SIZE, "<Q", 8)
    ranges = b"".join(words(start, start + size, 0) for start in range(GIB, GIB + count * size, size))
    notes = note(NT_PRSTATUS, bytes(400))
    notes += note(NT_FILE, words(count, 1) + ranges + b"/nowhere/a.so\0" * count)
    segments = [(PT_NOTE, 0, notes), (PT_LOAD, GIB, module.ljust(size, b"\0") * count)]
    core = elf(ET_CORE, X64, segments)
    assert "more than 65536 ELF files" in capped("stack", "--core", file(core), status=0)


def test_code_of_a_function(file):
    source = f".type f, @function\nf: .zero {16 * MIB + 1}\n.size f, . - f\n".encode()
    run(["cc", "-shared", "-nostdlib", file(source, name="a.s"), "-o", path := file(b"")])
    assert "larger than 16 MB" in capped("disasm", path, "f")


def test_source_text_that_is_left_out(file):
    line = f"int f(void) {{ return 7; }} /* {'x' * 300} */".encode()
    run(["cc", "-shared", "-g", file(line, name="a.c"), "-o", path := file(b"")])
    listing = capped("disasm", path, "f", status=0).encode()
    assert line[:200] in listing and line[:201] not in listing
    file(line, size=64 * MIB + 1, name="a.c")
    assert "return 7" not in capped("disasm", path, "f", status=0)


def test_frames_of_a_thread(file):
    source = (PROGRAMS / "deep.c").read_bytes().replace(b"DEPTH = 10000", b"DEPTH = 1 << 20")
    run(["cc", f"-I{PROGRAMS}", file(source, name="a.c"), PROGRAMS / "probe.c", "-o", path := file(b"")])
    with Process(["prlimit", f"--stack={64 * MIB}", path]) as process:
        assert "more than 1048576 frames" in capped("stack", "--pid", process.pid, status=0)[-1000:]

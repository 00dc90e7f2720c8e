"""Snapshots made from assembly text, by a writer that follows docs/snapshot-format.md and shares no code."""

from __future__ import annotations

import functools
import struct
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import jitscope_json, run

X64, ARM64, IA64 = 62, 183, 50
UNKNOWN, LABEL, METHOD, HELPER, NATIVE, TYPE, STRING, STATIC = range(1, 9)
FOLDED, CONSTANT, TABLE = 11, 12, 13
VALUE, MEMORY = 0, 1
MAGIC = b"\x89JITSNP\n"


@dataclass(frozen=True)
class Ref:
    """Follows the line that it belongs to. `targets` are labels."""

    kind: int
    name: str | bytes | None = None
    place: int = VALUE
    targets: tuple = ()


@dataclass(frozen=True)
class Body:
    lines: list
    name: str | bytes = "App.Work"
    signature: str = "()"
    tier: str | None = None
    assembly: str | None = None
    address: int = 0x7F0000001000
    gaps: tuple = ()  # (first label, end label, kind)
    clauses: tuple = ()  # (kind, try start, try end, handler start, handler end), as labels
    extra: bytes = b""


@functools.cache
def assemble(lines, cpu=X64):
    """Gives the code and the offset of each label, with `line_N` for each line."""
    prefix, head = ("aarch64-linux-gnu-", "") if cpu == ARM64 else ("", ".intel_syntax noprefix\n")
    with tempfile.TemporaryDirectory() as folder:
        text = head + "".join(f"line_{index}: {line}\n" for index, line in enumerate(lines))
        run([f"{prefix}as", "-o", "code.o"], input=text, cwd=folder)
        run([f"{prefix}objcopy", "-O", "binary", "-j", ".text", "code.o", "code"], cwd=folder)
        symbols = [line.split() for line in run([f"{prefix}nm", "code.o"], cwd=folder).stdout.splitlines()]
        return Path(folder, "code").read_bytes(), {name: int(offset, 16) for offset, _, name in symbols}


def numbers(*values):
    encoded = bytearray()
    for value in values:
        groups = [value >> shift & 0x7F for shift in range(0, value.bit_length() or 1, 7)]
        encoded.extend([*(group | 0x80 for group in groups[:-1]), groups[-1]])
    return bytes(encoded)


def record(tag, contents):
    return numbers(tag, len(contents)) + contents


def container(contents, version=1):
    """The contents go into a zstd frame as raw blocks."""
    frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(contents))
    for start in range(0, len(contents) or 1, 1 << 16):
        block = contents[start : start + (1 << 16)]
        is_last = start + len(block) == len(contents)
        frame += (len(block) << 3 | is_last).to_bytes(3, "little") + block
    return MAGIC + struct.pack("<I", version) + frame


class Strings(bytearray):
    def number(self, text):
        if text is None:
            return 0
        start = len(self)
        self.extend((text.encode() if isinstance(text, str) else text) + b"\0")
        return start + 1


def _body(body, strings, cpu):
    code, labels = assemble(tuple(line for line in body.lines if isinstance(line, str)), cpu)
    references, index, previous = b"", -1, 0
    for line in body.lines:
        if isinstance(line, str):
            index += 1
            continue
        offset = labels[f"line_{index}"]
        targets = [labels[label] for label in line.targets]
        references += numbers(offset - previous, line.place, line.kind, strings.number(line.name))
        references += numbers(len(targets), *targets)
        previous = offset
    gaps = b"".join(
        numbers(labels[start], labels[end] - labels[start], kind) for start, end, kind in body.gaps
    )
    clauses = b"".join(numbers(kind, *map(labels.get, bounds), 0) for kind, *bounds in body.clauses)
    identity = map(strings.number, (body.name, body.signature, body.assembly, body.tier))
    head = numbers(*identity, body.address, len(code)) + code
    return record(4, head + record(1, references) + record(2, gaps) + record(3, clauses) + body.extra)


def write(path, *bodies, cpu=X64, facts=(), extra=b"", version=1):
    strings = Strings()
    records = b"".join(record(3, numbers(*map(strings.number, fact))) for fact in facts)
    records += b"".join(_body(body, strings, X64 if cpu == IA64 else cpu) for body in bodies)
    path.write_bytes(container(record(1, numbers(cpu)) + record(2, strings) + extra + records, version))
    return path


def compare(folder, a, b, *options, cpu=X64):
    """The report's entry for two bodies, each of which may be given as its lines."""
    a = a if isinstance(a, Body) else Body(a)
    b = b if isinstance(b, Body) else Body(b, address=0x7F5500002000)
    paths = [write(folder / "a.snap", a, cpu=cpu), write(folder / "b.snap", b, cpu=cpu)]
    (method,) = jitscope_json("asmdiff", *paths, "*", *options, status=None)["methods"]
    return method

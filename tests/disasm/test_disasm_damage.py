"""Damaged inputs give a listing or an error, and never a crash or a hang."""

import mmap
import random
import re
import struct

from harness import SCALE, compile_c, jitscope
from listings import HERE, OPTIMIZED, named_program

ROUNDS = 12 * SCALE


def segments(core):
    """The address, file offset and size of each part of memory that a core holds."""
    (start,), (count,) = struct.unpack_from("<Q", core, 32), struct.unpack_from("<H", core, 56)
    headers = [struct.unpack_from("<IIQQQQ", core, start + 56 * index) for index in range(count)]
    return [(address, offset, size) for kind, _, offset, address, _, size in headers if kind == 1 and size]


def test_damage_to_what_the_code_refers_to(runtime):
    generator = random.Random(runtime.major)
    with runtime.start(named_program(), env=OPTIMIZED) as process:
        path = process.core("kernel")
        command = ["disasm", "--core", path, "Uses.*", "--gc"]
        whole = jitscope(*command).stdout
        addresses = sorted({int(found, 16) & ~7 for found in re.findall(r"; \w+ (0x\w{12})", whole)})
        with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as core:
            held = segments(core)

            def place(address):
                found = (offset + address - at for at, offset, size in held if 0 <= address - at <= size - 8)
                return next(found, None)

            changed = 0
            for _ in range(ROUNDS):
                saved = []
                for _ in range(40):
                    address = generator.choice(addresses)
                    # Follow a few pointers, to reach the structures behind a handle too.
                    for _ in range(generator.randrange(4)):
                        offset = place(address + 8 * generator.randrange(8))
                        pointer = struct.unpack_from("<Q", core, offset)[0] & ~7 if offset else 0
                        address = pointer if place(pointer) else address
                    if offset := place(address + 8 * generator.randrange(-3, 8)):
                        saved.append((offset, core[offset : offset + 8]))
                        word = generator.choice(
                            [0, 2**64 - 1, address, generator.choice(addresses), 0x7FFFFFFF]
                        )
                        struct.pack_into("<Q", core, offset, word)
                result = jitscope(*command, status=None, timeout=60)
                assert result.returncode in (0, 2), result.stderr
                changed += result.stdout != whole
                for offset, word in reversed(saved):
                    core[offset : offset + 8] = word
    assert changed


def test_damage_to_an_elf_file(tmp_path):
    generator = random.Random(1)
    whole = compile_c(HERE / "shapes.c", flags=["-O2"]).read_bytes()
    statuses = set()
    for _ in range(4 * ROUNDS):
        damaged = bytearray(whole)
        for _ in range(100):
            damaged[generator.randrange(4, len(damaged))] = generator.getrandbits(8)
        (tmp_path / "damaged").write_bytes(damaged)
        statuses.add(jitscope("disasm", tmp_path / "damaged", "*", status=None, timeout=60).returncode)
    assert 0 in statuses
    assert statuses <= {0, 2}

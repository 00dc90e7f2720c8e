"""A damaged ELF file gives a listing or an error, and never a crash or a hang."""

import random

from harness import SCALE, compile_c, jitscope
from listings import HERE

ROUNDS = 48 * SCALE


def test_damage_to_an_elf_file(tmp_path):
    generator = random.Random(1)
    whole = compile_c(HERE / "shapes.c", flags=["-O2"]).read_bytes()
    statuses = set()
    for _ in range(ROUNDS):
        damaged = bytearray(whole)
        for _ in range(100):
            damaged[generator.randrange(4, len(damaged))] = generator.getrandbits(8)
        (tmp_path / "damaged").write_bytes(damaged)
        statuses.add(jitscope("disasm", tmp_path / "damaged", "*", status=None, timeout=60).returncode)
    assert 0 in statuses
    assert statuses <= {0, 2}

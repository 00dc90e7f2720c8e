"""Random methods, and an encoder for their GC info that shares nothing with the decoder.

A method is what `gcinfo --hex` prints for it.
"""

from dataclasses import dataclass

CHUNK = 64
SLOT_BASES = ["caller_sp", "sp", "frame"]
CONTEXT_KINDS = [None, "method_table", "method_desc", "this"]


@dataclass(frozen=True)
class Arch:
    registers: list
    preserved: list
    frame_codes: dict  # the stored number of each possible frame register
    code_unit: int = 4
    word: int = 8
    return_kind_bits: int = 4
    # The bases of variable-length numbers.
    length: int = 8
    frame: int = 2
    special: int = 6
    enc: int = 4
    safepoints: int = 3
    ranges: int = 1
    gap: int = 6
    counts: tuple = (3, 2, 1)
    register: int = 3
    register_delta: int = 2


def numbered(prefix, first, last):
    return [f"{prefix}{number}" for number in range(first, last + 1)]


ARCHES = {
    "x64": Arch(
        ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *numbered("r", 8, 15)],
        ["rbx", "rbp", *numbered("r", 12, 15)],
        {"rbp": 0, "rbx": 6, "r13": 8},
        code_unit=1,
        frame=3,
        safepoints=2,
        counts=(2, 2, 1),
    ),
    "arm64": Arch(numbered("x", 0, 30), numbered("x", 18, 29), {"x29": 0, "sp": 2}),
    "arm32": Arch(
        [*numbered("r", 0, 12), "sp", "lr"],
        numbered("r", 4, 11),
        {"r11": 0, "r9": 2, "r7": 4},
        code_unit=2,
        word=4,
        return_kind_bits=2,
        length=7,
        frame=1,
        special=5,
        enc=3,
        ranges=2,
        gap=4,
        counts=(2, 3, 3),
        register=2,
        register_delta=1,
    ),
    "riscv64": Arch(
        [
            "zero",
            "ra",
            "sp",
            "gp",
            "tp",
            *numbered("t", 0, 2),
            "fp",
            "s1",
            *numbered("a", 0, 7),
            *numbered("s", 2, 11),
            *numbered("t", 3, 6),
        ],
        ["zero", "sp", "gp", "tp", "fp", *numbered("s", 1, 11)],
        {"fp": 0, "sp": 1},
    ),
    "loongarch64": Arch(
        [
            "zero",
            "ra",
            "tp",
            "sp",
            *numbered("a", 0, 7),
            *numbered("t", 0, 8),
            "r21",
            "fp",
            *numbered("s", 0, 8),
        ],
        ["zero", "tp", "sp", "fp", *numbered("s", 0, 8)],
        {"fp": 0, "sp": 1},
    ),
}


class Bits:
    def __init__(self):
        self.value = self.count = 0

    def put(self, value, count=1):
        assert 0 <= value < 1 << count
        self.value |= value << self.count
        self.count += count

    def number(self, value, base, signed=False):
        while True:
            group, value = value % (1 << base), value >> base
            done = value == (-1 if signed and group >> (base - 1) else 0)
            self.put(group, base)
            self.put(not done)
            if done:
                return

    def append_aligned(self, other):
        self.put(0, -self.count % 8)
        self.put(other.value, other.count)

    def bytes(self):
        return self.value.to_bytes((self.count + 7) // 8, "little")


def offset_unit(name, version):
    return ARCHES[name].code_unit if version >= 4 else 1


def random_header(choose, name, version):
    arch, unit = ARCHES[name], offset_unit(name, version)
    fat = choose.random() < 0.7
    flags = choose.getrandbits(10) & ~(0x2 if version < 4 else 0xA) if fat else choose.choice([0, 0x40])
    length = arch.code_unit * choose.choice([choose.randint(8, 200), 1 << choose.randint(3, 9), 700])
    prolog = unit * choose.randint(1, 4) if flags & 0x34 else None

    def slot(flag):
        return arch.word * choose.randint(-300, 300) if flags & flag else None

    frames = list(arch.frame_codes)
    header = {
        "form": "fat" if fat else "slim",
        "flags": flags if fat else None,
        "code_length": length,
        "return_kind": choose.getrandbits(arch.return_kind_bits if fat else 2) if version < 4 else None,
        "stack_base_register": (choose.choice(frames) if fat else frames[0]) if flags & 0x40 else None,
        "vararg": bool(flags & 0x1),
        "report_only_leaf": name != "x64" or bool(flags & 0x80),
        "prolog_size": prolog,
        "gs_cookie": None,
        "psp_sym": slot(0x8),
        "generics_context": None,
        "enc_preserved_size": choose.randrange(500) if flags & 0x100 else None,
        "reverse_pinvoke_frame": slot(0x200),
        "outgoing_area_size": arch.word * choose.randrange(20) if fat else 0,
    }
    if flags & 0x4:
        header["gs_cookie"] = {"offset": slot(0x4), "valid": [prolog, length - unit * choose.randrange(3)]}
    if flags & 0x30:
        header["generics_context"] = {"kind": CONTEXT_KINDS[flags >> 4 & 3], "offset": slot(0x30)}
    if name != "x64":
        header["tail_calls"] = bool(flags & 0x80)
    if name == "arm64":
        header["enc_frame_size"] = choose.randrange(500) if flags & 0x100 else None
    return header


def random_slots(choose, arch, header):
    def group(places, **common):
        """Slots with flags come first, and the rest in ascending order."""
        flags = [{}, {}, {}, {"interior": True}, {"pinned": True}, {"interior": True, "pinned": True}]
        slots = [{**place, **choose.choice(flags), **common} for place in places]
        return sorted(slots, key=lambda slot: not flag_bits(slot))

    def stack():
        bases = SLOT_BASES[: 3 if header["stack_base_register"] else 2]
        offsets = sorted(choose.sample(range(-100, 100), choose.choice([0, 0, 3, 10, 54, 130])))
        return [{"base": choose.choice(bases), "offset": arch.word * offset} for offset in offsets]

    numbers = sorted(choose.sample(range(len(arch.registers)), choose.choice([0, 3, 10])))
    return (
        group({"reg": arch.registers[n]} for n in numbers) + group(stack()) + group(stack(), untracked=True)
    )


def random_method(choose, name, version):
    arch, unit = ARCHES[name], offset_unit(name, version)
    header = random_header(choose, name, version)
    slots = random_slots(choose, arch, header)
    tracked = sum("untracked" not in slot for slot in slots)

    def live():
        density = choose.choice([0, 0.1, 0.9])
        return [slot for slot in range(tracked) if choose.random() < density]

    def offsets(start, end, most):
        return sorted(
            choose.sample(range(start, end, unit), min(choose.randint(0, most), (end - start) // unit))
        )

    edges = offsets(0, header["code_length"] + unit, 6) if header["form"] == "fat" else []
    ranges = [list(pair) for pair in zip(edges[::2], edges[1::2], strict=False)]
    spans = []
    for start, end in ranges:
        cuts = [start, *offsets(start + unit, end, 5), end]
        for low, high in zip(cuts, cuts[1:], strict=False):
            slots_live = live()
            if low > start and spans[-1][2] == slots_live:
                spans[-1][1] = high
            else:
                spans.append([low, high, slots_live])
    sets = [live() for _ in range(4)]
    safepoints = [[offset, choose.choice(sets)] for offset in offsets(unit, header["code_length"], 12)]
    return {
        "header": header,
        "slots": slots,
        "safepoints": safepoints,
        "interruptible": ranges,
        "range_live": spans,
        "indirect_live_table": bool(tracked and safepoints and not ranges and choose.random() < 0.5),
    }


def flag_bits(slot):
    return ("interior" in slot) | ("pinned" in slot) << 1


def put_header(bits, header, arch, unit):
    fat = header["form"] == "fat"
    bits.put(fat)
    bits.put(*((header["flags"], 10) if fat else (header["stack_base_register"] is not None, 1)))
    if header["return_kind"] is not None:
        bits.put(header["return_kind"], arch.return_kind_bits if fat else 2)
    bits.number(header["code_length"] // arch.code_unit, arch.length)
    if not fat:
        return

    def put_slot(offset):
        if offset is not None:
            bits.number(offset // arch.word, arch.special, signed=True)

    if header["prolog_size"]:
        bits.number(header["prolog_size"] // unit - 1, 5)
    if header["gs_cookie"]:
        bits.number((header["code_length"] - header["gs_cookie"]["valid"][1]) // unit, 3)
        put_slot(header["gs_cookie"]["offset"])
    put_slot(header["psp_sym"])
    put_slot(header["generics_context"] and header["generics_context"]["offset"])
    if header["stack_base_register"]:
        bits.number(arch.frame_codes[header["stack_base_register"]], arch.frame)
    for field, base in [("enc_preserved_size", arch.enc), ("enc_frame_size", 4)]:
        if header.get(field) is not None:
            bits.number(header[field], base)
    put_slot(header["reverse_pinvoke_frame"])
    bits.number(header["outgoing_area_size"] // arch.word, 3)


def put_slots(bits, slots, arch):
    registers = [slot for slot in slots if "reg" in slot]
    untracked = [slot for slot in slots if "untracked" in slot]
    stack = slots[len(registers) : len(slots) - len(untracked)]
    bits.put(bool(registers))
    if registers:
        bits.number(len(registers), arch.counts[0])
    bits.put(bool(stack or untracked))
    if stack or untracked:
        bits.number(len(stack), arch.counts[1])
        bits.number(len(untracked), arch.counts[2])
    for group in (registers, stack, untracked):
        previous = None
        for slot in group:
            is_register = "reg" in slot
            place = arch.registers.index(slot["reg"]) if is_register else slot["offset"] // arch.word
            if not is_register:
                bits.put(SLOT_BASES.index(slot["base"]), 2)
            if previous is None:
                bits.number(place, arch.register if is_register else 6, signed=not is_register)
                bits.put(flag_bits(slot), 2)
            else:
                bits.number(place - previous - is_register, arch.register_delta if is_register else 4)
            previous = None if flag_bits(slot) else place


def put_packed_set(bits, members, count, choose):
    """As a bit a slot, or as runs with either pairing of their bases."""
    bases = choose.choice([None, (4, 2), (2, 4)])
    bits.put(bases is not None)
    if not bases:
        bits.put(sum(1 << slot for slot in members), count)
        return
    bits.put(bases == (2, 4))
    members = set(members)
    edges = [slot for slot in range(count) if (slot in members) != (slot - 1 in members)] + [count]
    for index, (start, end) in enumerate(zip([0, *edges], edges, strict=False)):
        bits.number(end - start - (index > 0), bases[index % 2])


def put_safepoint_sets(bits, method, tracked, choose):
    sets = [tuple(live) for _, live in method["safepoints"]]
    bits.put(method["indirect_live_table"])
    if not method["indirect_live_table"]:
        for live in sets:
            bits.put(sum(1 << slot for slot in live), tracked)
        return
    shared, pointers = Bits(), {}
    for live in sorted(set(sets)):
        pointers[live] = shared.count
        put_packed_set(shared, live, tracked, choose)
    width = shared.count.bit_length()
    bits.number(width - 1, 3)
    for live in sets:
        bits.put(pointers[live], width)
    bits.append_aligned(shared)


def put_chunks(bits, method, tracked, unit, choose):
    states = [
        state for start, end, live in method["range_live"] for state in [set(live)] * ((end - start) // unit)
    ]
    chunks, pointers, before = Bits(), [], set()
    for first in range(0, len(states), CHUNK):
        chunk = states[first : first + CHUNK]
        changes = {at: chunk[at] ^ chunk[at - 1] for at in range(1, len(chunk)) if chunk[at] != chunk[at - 1]}
        pointers.append(chunks.count + 1 if changes or chunk[0] != before else 0)
        if pointers[-1]:
            members = sorted(before.union(chunk[0], *changes.values()))
            put_packed_set(chunks, members, tracked, choose)
            for slot in members:
                chunks.put(slot in chunk[-1])
            for slot in members:
                for at in (at for at, changed in changes.items() if slot in changed):
                    chunks.put(at << 1 | 1, 7)
                chunks.put(0)
        before = chunk[-1]
    width = max(pointers).bit_length()
    bits.number(width, 3)
    for pointer in pointers:
        bits.put(pointer, width)
    if width:
        bits.append_aligned(chunks)


def encode(method, name, version, choose):
    arch, unit, header = ARCHES[name], offset_unit(name, version), method["header"]
    bits = Bits()
    put_header(bits, header, arch, unit)
    bits.number(len(method["safepoints"]), arch.safepoints)
    if header["form"] == "fat":
        bits.number(len(method["interruptible"]), arch.ranges)
    for offset, _ in method["safepoints"]:
        bits.put(offset // unit - (version < 4), (header["code_length"] // unit - 1).bit_length())
    last = 0
    for start, end in method["interruptible"]:
        bits.number((start - last) // unit, arch.gap)
        bits.number((end - start) // unit - 1, 6)
        last = end
    put_slots(bits, method["slots"], arch)
    tracked = sum("untracked" not in slot for slot in method["slots"])
    if tracked and method["safepoints"]:
        put_safepoint_sets(bits, method, tracked, choose)
    if tracked and method["interruptible"]:
        put_chunks(bits, method, tracked, unit, choose)
    return bits.bytes()

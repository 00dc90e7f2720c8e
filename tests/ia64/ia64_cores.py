"""Making IA-64 programs with binutils, and cores of them.

Nothing runs the programs. A test does to a `Machine` what the code would have done, and the machine notes
its state at each call; those notes are the true stack.
"""

import functools
import struct
from dataclasses import dataclass
from pathlib import Path

from harness import require, run
from ia64_recorded import program_path

PAGE = 4096
PT_LOAD, PT_NOTE, PT_UNWIND = 1, 4, 0x70000001
NT_PRSTATUS, NT_FPREGSET, NT_AUXV, NT_FILE = 1, 2, 6, 0x46494C45
AT_ENTRY, AT_SYSINFO_EHDR = 9, 33
EXECUTE, WRITE, READ = 1, 2, 4
NAT_VALUE = 0x1FFFE << 64
POISON = 0xDEAD0000DEAD0000


@dataclass(frozen=True)
class Segment:
    flags: int
    offset: int
    address: int
    size: int

    def __contains__(self, address):
        return self.address <= address < self.address + self.size


def segments(contents, wanted=PT_LOAD):
    (first,), (count,) = struct.unpack_from("<Q", contents, 32), struct.unpack_from("<H", contents, 56)
    headers = (struct.unpack_from("<IIQQQQ", contents, first + 56 * index) for index in range(count))
    return [
        Segment(flags, at, address, size) for kind, flags, at, address, _, size in headers if kind == wanted
    ]


def binutil(name, *arguments):
    return run([require(f"/usr/bin/ia64-linux-gnu-{name}"), *arguments]).stdout


@dataclass(frozen=True)
class Image:
    """A linked file, loaded `bias` above its own addresses. `image["name"]` is a symbol's address."""

    path: Path
    bias: int = 0

    @functools.cached_property
    def _symbols(self):
        return {words[-1]: words[0] for words in map(str.split, binutil("nm", self.path).splitlines())}

    def __getitem__(self, name):
        return self.bias + int(self._symbols[name], 16)


def link(output, source, *options, bias=0):
    binutil("as", "--gdwarf-2", "-o", f"{output}.o", source)
    binutil("ld", "--build-id", "-o", output, f"{output}.o", *options)
    return Image(Path(output), bias)


GATE = Image(program_path("gate.so"))


def skip(address, registers):
    """Moves through the backing store a word at a time, passing over the NaT collections."""
    step = 8 if registers > 0 else -8
    for _ in range(abs(registers)):
        address += step
        if address & 0x1F8 == 0x1F8:
            address += step
    return address


class Core:
    def __init__(self):
        self.pages = {}
        self.holes = []  # (address, size) of segments that hold only zeros, and take no room on the disk
        self.threads, self.files, self.code, self.auxv = [], [], [], {}

    def write(self, address, *words):
        for at, word in zip(range(address, address + 8 * len(words), 8), words):
            struct.pack_into("<Q", self.pages.setdefault(at - at % PAGE, bytearray(PAGE)), at % PAGE, word)

    def read(self, address):
        return struct.unpack_from(
            "<Q", self.pages.get(address - address % PAGE, bytes(PAGE)), address % PAGE
        )[0]

    def load(self, image, name=None, *, dumped=False):
        """Maps the image's code as the file `name`, or else anonymously. Unless it is `dumped`, the core has
        only its first page, as the kernel leaves it."""
        contents = image.path.read_bytes()
        text = segments(contents)[0]
        start, size = image.bias + text.address, -(-text.size // PAGE) * PAGE
        self.code.append(
            (start, contents[: size if dumped else PAGE].ljust(size if dumped else PAGE, b"\0"), size)
        )
        if name:
            self.files.append((start, start + size, str(name)))
        if image is GATE:
            self.auxv[AT_SYSINFO_EHDR] = start
        elif AT_ENTRY not in self.auxv:
            self.auxv[AT_ENTRY] = image.bias + struct.unpack_from("<Q", contents, 24)[0]

    def _notes(self):
        def note(kind, contents):
            return (
                struct.pack("<III8s", 5, len(contents), kind, b"CORE") + contents + bytes(-len(contents) % 4)
            )

        files = struct.pack("<QQ", len(self.files), PAGE)
        files += b"".join(struct.pack("<QQQ", start, end, 0) for start, end, _ in self.files)
        files += b"".join(name.encode() + b"\0" for *_, name in self.files)
        notes = b""
        for tid, (words, floats) in enumerate(self.threads, 4000):
            notes += note(NT_PRSTATUS, struct.pack("<12xH18xI76x128Q8x", 11, tid, *words))
            notes += note(NT_FPREGSET, b"".join(value.to_bytes(16, "little") for value in floats))
        auxv = b"".join(struct.pack("<QQ", *pair) for pair in [*self.auxv.items(), (0, 0)])
        return notes + note(NT_AUXV, auxv) + (note(NT_FILE, files) if self.files else b"")

    def save(self, path):
        notes = self._notes()
        parts = [(PT_NOTE, 0, 0, notes, len(notes), 0)]
        parts += [(PT_LOAD, READ | EXECUTE, at, data, len(data), size) for at, data, size in self.code]
        parts += [(PT_LOAD, READ | WRITE, at, b"", size, size) for at, size in self.holes]
        parts += [(PT_LOAD, READ | WRITE, at, data, PAGE, PAGE) for at, data in sorted(self.pages.items())]
        with open(path, "wb") as file:
            identity = b"\x7fELF\2\1\1"
            file.write(
                struct.pack("<16sHHIQQQIHHHHHH", identity, 4, 50, 1, 0, 64, 0, 0, 64, 56, len(parts), 0, 0, 0)
            )
            offset = 64 + 56 * len(parts)
            for index, (kind, flags, address, data, stored, size) in enumerate(parts):
                file.seek(64 + 56 * index)
                file.write(struct.pack("<IIQQQQQQ", kind, flags, offset, address, 0, stored, size, 4))
                file.seek(offset)
                file.write(data)
                offset = -(-(offset + stored) // PAGE) * PAGE
        return path


class Machine:
    """One thread. A GR's value is None when its NaT bit is set."""

    def __init__(self, core, sp=0x60000FFFFFFF8000, bsp=0x600007FFFFFF81C0):
        self.core, self.sp, self.bsp = core, sp, bsp
        self.locals = self.size = self.pfs = self.unat = 0
        self.pr = 1
        self.gr = [0, *(0x1100 + number for number in range(1, 32))]
        self.br = [0x2200 + number for number in range(8)]
        self.fr = [0x1003E << 64 | 0x3300 + number for number in range(128)]
        self.frames = []  # the true stack, innermost first

    @property
    def cfm(self):
        return self.locals << 7 | self.size

    def _load(self, address):
        return None if self.core.read(address | 0x1F8) >> (address >> 3 & 63) & 1 else self.core.read(address)

    def _store(self, address, value):
        bit = 1 << (address >> 3 & 63)
        self.core.write(address, value or 0)
        self.core.write(
            address | 0x1F8, self.core.read(address | 0x1F8) & ~bit | (bit if value is None else 0)
        )

    def __getitem__(self, number):
        return self.gr[number] if number < 32 else self._load(skip(self.bsp, number - 32))

    def __setitem__(self, number, value):
        if number < 32:
            self.gr[number] = value
        else:
            self._store(skip(self.bsp, number - 32), value)

    def alloc(self, locals, outputs):
        """New registers get values of their own, and some are NaTs."""
        for number in range(32 + self.size, 32 + locals + outputs):
            self[number] = None if number % 5 == 0 else len(self.frames) << 16 | number
        self.locals, self.size = locals, locals + outputs

    def _note(self, ip, stacked):
        values = {f"r{number}": self[number] for number in [*range(4, 8), *range(32, 32 + stacked)]}
        values.update({f"b{number}": self.br[number] for number in range(1, 6)})
        values.update({f"f{number}": self.fr[number] for number in range(2, 6)})
        values.update(bsp=self.bsp, cfm=self.cfm, pr=self.pr, unat=self.unat)
        registers = {name: value if value is None else hex(value) for name, value in values.items()}
        self.frames.insert(0, {"pc": hex(ip), "sp": hex(self.sp), "registers": registers})

    def call(self, return_address):
        self._note(return_address, self.locals)
        self.br[0], self.pfs = return_address, self.cfm
        self.bsp, self.locals, self.size = skip(self.bsp, self.locals), 0, self.size - self.locals

    def switch_store(self, address, unstored):
        """Moves ar.bspstore while `unstored` registers of the callers are still in the processor. Gives the
        old ar.bspstore and ar.rnat."""
        bspstore = skip(self.bsp, -unstored)
        moved = [self._load(skip(bspstore, index)) for index in range(unstored + self.size)]
        rnat = self.core.read(bspstore | 0x1F8)
        for index, value in enumerate(moved):
            self.core.write(skip(bspstore, index), POISON)
            self._store(skip(address, index), value)
        self.core.write(bspstore | 0x1F8, ~rnat % 2**64)
        self.bsp = skip(address, unstored)
        return bspstore, rnat

    def deliver_signal(self, ip, *, stack=None, new_store=0, in_system_call=False):
        """Does the kernel's part, up to the start of the trampoline. Gives the sigcontext's address."""
        self._note(ip, self.size)
        self.gr[12], self.sp = self.sp, (stack or self.sp) - 0xB10
        context = self.sp + 176
        self.core.write(self.sp + 32, context)
        self.core.write(context, 2 if in_system_call else 0, self._nat_bits(), 0, 0, 0, ip, self.cfm)
        self.core.write(context + 0x60, self.unat, 0, self.pfs, 0, self.pr, *self.br)
        stored = {1, 8, 9, 10, 11, 12, 13, 15} | (set() if in_system_call else {2, 3, 14, *range(16, 32)})
        self.core.write(context + 0xC8, *((self.gr[n] or 0) if n in stored else POISON for n in range(32)))
        self.core.write(context + 0x9D0, new_store)
        self.bsp, self.locals, self.size = skip(self.bsp, self.size), 0, 0
        self.br[0] = self.pfs = POISON
        return context

    def _nat_bits(self):
        return sum(1 << number for number, value in enumerate(self.gr) if value is None)

    def stop(self, ip):
        """Adds the thread to the core, and gives its true stack."""
        self._note(ip, self.size)
        end = skip(self.bsp, self.size)
        rnat = self.core.read(end | 0x1F8)
        self.core.write(end | 0x1F8, ~rnat % 2**64)
        self.gr[12] = self.sp
        words = [*(value or 0 for value in self.gr), self._nat_bits(), self.pr, *self.br, ip, self.cfm]
        words += [0, 0, end, end, rnat, 0, self.unat, 0, self.pfs]
        self.core.threads.append((words + [0] * (128 - len(words)), self.fr))
        return self.frames

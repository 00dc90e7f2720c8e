"""Cores of procedures.s that show what the recorded ones do not."""

import shutil
import struct
from pathlib import Path

from ia64_cores import GATE, PT_UNWIND, Core, Image, Machine, link, segments

SOURCE = Path(__file__).parent / "procedures.s"
LIBRARY_BASE, PIE_BASE = 0x2000000000040000, 0x2000000800000000
PT_DYNAMIC, DT_DEBUG = 2, 21
TRAMPOLINE_RETURN = 0x100  # from the start of __kernel_sigtramp


class Scene:
    """A program, and a core in the making whose first thread is in a function that `outer` called."""

    def __init__(self, folder, *options, bias=0, name="program", bottom="_start"):
        self.folder = folder
        self.program = link(folder / name, SOURCE, *options, bias=bias)
        self.core = Core()
        self.core.load(self.program, "/gone/program")
        self.core.load(GATE, dumped=True)
        self.machine = self.new_thread(bottom)

    def new_thread(self, bottom, **stacks):
        machine = Machine(self.core, **stacks)
        machine.alloc(3, 1)
        machine.call(self.program[f"{bottom}_return"])
        call_from(machine, self.program["outer_return"])
        return machine

    def add_library(self, name="libdemo.so"):
        return link(self.folder / name, SOURCE, "-shared", bias=LIBRARY_BASE)

    def stop_in_leaf(self):
        return self.machine.stop(self.program["system_call_return"])

    def handle_signal(self, ip, *, new_store=0, **how):
        """Runs the trampoline, and the handler up to its call."""
        machine = self.machine
        context = machine.deliver_signal(ip, new_store=new_store, **how)
        self.core.write(context + 0x48, machine.bsp)
        if new_store:
            self.core.write(context + 0x50, machine.switch_store(new_store, 7)[1])
        machine.alloc(0, 3)
        machine.call(GATE["__kernel_sigtramp"] + TRAMPOLINE_RETURN)
        call_from(machine, self.program["handler_return"])
        return context

    def entry_of(self, name):
        """The offsets in the program's file of a procedure's table entry and of its information."""
        contents = self.program.path.read_bytes()
        (table,), text = segments(contents, PT_UNWIND), segments(contents)[0]
        for offset in range(table.offset, table.offset + table.size, 24):
            start, _, info = struct.unpack_from("<QQQ", contents, offset)
            if text.address + start == self.program[name]:
                return offset, info
        raise LookupError(name)

    def patch(self, offset, replacement):
        with open(self.program.path, "r+b") as file:
            file.seek(offset)
            file.write(replacement)

    def describe_custom(self, descriptors):
        padded = bytes.fromhex(descriptors).ljust(24, b"\0")
        self.patch(self.entry_of("custom")[1], struct.pack("<IHH", 3, 0, 1) + padded)

    def make_old(self):
        """As kernels before 2.6.24 wrote it: no list of files and none of their pages, only the link map."""
        core, debug = self.core, 0x2000000000900000
        (dynamic,) = segments(self.program.path.read_bytes(), PT_DYNAMIC)
        core.write(self.program.bias + dynamic.address, DT_DEBUG, debug, 0, 0)
        link = debug + 64
        core.write(debug, 1, link)
        for (start, _, name), is_last in zip(core.files, [False] * (len(core.files) - 1) + [True]):
            text = (b"" if start == self.program.bias else name.encode()).ljust(256, b"\0")
            core.write(link, start, link + 64, 0, 0 if is_last else link + 512)
            core.write(link + 64, *struct.unpack("<32Q", text))
            link += 512
        named = {start for start, *_ in core.files}
        core.code = [(start, b"" if start in named else data, size) for start, data, size in core.code]
        core.files.clear()

    def save(self):
        return self.core.save(self.folder / "core")

    def target(self):
        return ["--core", self.save(), "--exe", self.program.path]


def call_from(machine, return_address):
    """Runs one of the `caller` procedures up to its call."""
    machine.alloc(10, 2)
    machine[33], machine[34] = machine.pfs, machine.br[0]
    machine.sp -= 48
    machine.call(return_address)


def through_library(folder, name="lib d\N{LATIN SMALL LETTER E WITH ACUTE}mo & co.so", sysroot=None):
    """A PIE program that calls a library, which calls back. Gives the scene and the stack."""
    scene = Scene(folder, "-pie", bias=PIE_BASE)
    library = scene.add_library(name)
    if sysroot:
        (sysroot / "opt").mkdir(parents=True)
        library = Image(Path(shutil.move(library.path, sysroot / "opt")), library.bias)
    scene.core.load(library, f"/opt/{name}" if sysroot else library.path)
    call_from(scene.machine, library["handler_return"])
    call_from(scene.machine, scene.program["outer_return"])
    return scene, scene.machine.stop(library["system_call_return"])

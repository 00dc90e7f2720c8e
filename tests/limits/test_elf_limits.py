"""ELF files that are made to exhaust libdw or libstdc++, beside sound ones of the same kind."""

import lzma
import os
import struct

import pytest

from harness import PROGRAMS, compile_c, run
from limit_runs import GIB, MIB, capped, patched

SHF_COMPRESSED, ET_REL = 0x800, 1
TOO_COMPRESSED = "expand more than 64 times"


def library(*flags):
    return compile_c(PROGRAMS / "probe.c", name="libbomb.so", flags=list(flags))


def with_bomb(path):
    """The file, with its first compressed section claiming to hold 4 GB."""
    contents = path.read_bytes()
    (table,), (count,) = struct.unpack_from("<Q", contents, 0x28), struct.unpack_from("<H", contents, 0x3C)
    for flags, offset in (struct.unpack_from("<8xQ8xQ", contents, table + 64 * i) for i in range(count)):
        if flags & SHF_COMPRESSED:
            return patched(contents, offset + 8, "<Q", 4 * GIB)
    return patched(contents, contents.index(b"ZLIB") + 4, ">Q", 4 * GIB)


@pytest.mark.parametrize("is_separate", [False, True])
@pytest.mark.parametrize("flag", ["-gz", "-gz=zlib-gnu"])
def test_compressed_dwarf(file, flag, is_separate):
    def listing(contents):
        path = file(contents, name="dwarf")
        if is_separate:
            run(["objcopy", "--strip-debug", f"--add-gnu-debuglink={path}", library(flag), path := file(b"")])
        return capped("disasm", path, "probe_stop", status=None)

    assert "probe.c" in listing(library(flag).read_bytes())
    assert TOO_COMPRESSED in listing(with_bomb(library(flag)))


def test_an_object_file_is_not_a_module(file):
    assert "probe_stop" in capped(
        "disasm", file(patched(with_bomb(library("-gz")), 16, "<H", ET_REL)), "probe_stop"
    )


def with_section(file, original, name, contents, *options):
    added = f"--add-section={name}={file(contents, name='section')}"
    run(["objcopy", *options, added, original, path := file(b"")])
    return path


def test_symbols_in_gnu_debugdata(file):
    source = file(b"static int hidden(void) { return 7; } int shown(void) { return hidden(); }", name="a.c")
    run(["cc", "-shared", "-g", "-gz", source, "-o", original := file(b"", name="original")])
    run(["objcopy", "--only-keep-debug", original, symbols := file(b"", name="symbols")])

    def listing(packed):
        path = with_section(file, original, ".gnu_debugdata", packed, "--strip-all")
        return capped("disasm", path, "shown", status=0)

    assert "hidden" in listing(lzma.compress(symbols.read_bytes()))
    for packed, cause in [
        (lzma.compress(symbols.read_bytes() + bytes(128 * MIB), preset=0), "expands to more than 128 MiB"),
        (lzma.compress(with_bomb(symbols)), "expands to more than 128 MiB"),
        (lzma.compress(symbols.read_bytes(), lzma.FORMAT_ALONE), "is not a whole xz stream"),
    ]:
        said = listing(packed)
        assert f".gnu_debugdata {cause}" in said and "hidden" not in said


# A unit whose folder is the first string of the file that it shares with others.
SHARING_SOURCE = b"""
    .file 1 "a.c"
    .globl shown
    .type shown, @function
shown:
    .loc 1 7
    ret
    .size shown, 1

    .section .debug_abbrev
    .uleb128 1, 0x11, 0  # a unit without children
    .uleb128 0x10, 0x17, 0x11, 0x01, 0x12, 0x0b, 0x1b, 0x1f21, 0, 0, 0  # lines, start, size and folder
    .section .debug_info
    .long 2f - 1f
1:  .short 4
    .long 0
    .byte 8, 1
    .long 0
    .quad shown
    .byte 1
    .long 0
2:
"""


def test_dwarf_that_is_shared_with_other_files(file, tmp_path):
    source = file(SHARING_SOURCE, name="a.s")
    run(
        ["cc", "-shared", "-nostdlib", "-Wl,-Bsymbolic", source, "-o", original := file(b"", name="original")]
    )
    path = with_section(file, original, ".gnu_debugaltlink", b"shared\0" + bytes.fromhex("0123abcd"))
    strings = b'.section .debug_str\n.asciz "/shared/folder"\n.zero 999\n.section .debug_info\n.zero 999\n'
    shared = tmp_path / "shared"
    run(
        [
            "cc",
            "-shared",
            "-nostdlib",
            "-gz",
            "-Wl,--build-id=0x0123abcd",
            file(strings, name="b.s"),
            "-o",
            shared,
        ]
    )

    def listing():
        return capped("disasm", path, "shown", "--json", status=0)

    assert "/shared/folder/a.c" in listing()
    shared.write_bytes(with_bomb(shared))
    assert TOO_COMPRESSED in listing()
    shared.unlink()
    os.mkfifo(shared)
    assert '"a.c"' in listing()


def doubling(levels, first=0):
    """P<P<X, X>, P<X, X>> and so on, where `first` counts the parts that a name has had before."""

    def reference(number):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        return f"S{digits[(number - 1) // 36]}{digits[(number - 1) % 36]}_"

    return "1PI" * levels + "1X" + "".join(f"{reference(first + levels + i)}E" for i in range(levels))


def listing_of_symbols(file, symbols):
    source = "".join(
        f".globl {name}\n.type {name}, @function\n{name}: ret\n.size {name}, 1\n" for name in symbols
    )
    run(["cc", "-shared", "-nostdlib", file(source.encode(), name="a.s"), "-o", path := file(b"")])
    return capped("disasm", path, "*", status=0)


@pytest.mark.parametrize(
    "parameters",
    [doubling(14), doubling(60), f"Dp{doubling(60)}"],
    ids=["long", "endless", "endless without output"],
)
def test_cpp_names_that_grow_without_bound(file, parameters):
    symbols = [f"_Z4f{number:03}{parameters}" for number in range(1000)]
    said = listing_of_symbols(file, symbols)
    assert symbols[-1] in said and "more than 64 KiB or 20 ms to demangle" in said


def test_a_cpp_name_with_many_references_is_demangled(file):
    said = listing_of_symbols(file, ["_Z1f1X" + "S_" * 40])
    assert f"f({', '.join('X' * 41)})" in said and "demangle" not in said

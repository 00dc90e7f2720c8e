"""Makes the samples that are simple enough to write from their formats' descriptions.

The assemblies and symbol files come from compilers, through tests/formats/make_format_samples.py.
"""

import struct
import subprocess
import tempfile
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_IA_64_UNWIND = 1, 2, 4, 0x70000001
ET_DYN, ET_CORE = 3, 4
NT_PRSTATUS, NT_FPREGSET, NT_PRPSINFO, NT_AUXV, NT_FILE = 1, 2, 3, 6, 0x46494C45
AT_ENTRY, AT_SYSINFO_EHDR, DT_DEBUG = 9, 33, 21
MACHINES = {"x64": 62, "arm64": 183, "ia64": 50}
PROGRAM, LIBRARY, DATA, PAGE = 0x10000, 0x20000, 0x30000, 0x1000


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def elf(kind, machine, segments):
    """Each segment is its type, its address and its contents."""
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HHI", kind, machine, 1)
    header += words(PROGRAM, 64, 0) + struct.pack("<4x3H6x", 64, 56, len(segments))
    offset, table = len(header) + 56 * len(segments), bytearray()
    for segment_type, address, contents in segments:
        table += struct.pack("<II", segment_type, 5)
        table += words(offset, address, 0, len(contents), max(len(contents), PAGE), 4)
        offset += len(contents)
    return header + table + b"".join(contents for _, _, contents in segments)


def note(kind, contents):
    return struct.pack("<III8s", 5, len(contents), kind, b"CORE") + contents + bytes(-len(contents) % 4)


def core(machine, lists_files):
    notes = note(NT_PRSTATUS, bytes(range(200)) * 2) + note(NT_FPREGSET, bytes(16))
    notes += note(NT_PRPSINFO, bytes(32)) + note(NT_AUXV, words(AT_ENTRY, PROGRAM, AT_SYSINFO_EHDR, DATA))
    if lists_files:
        files = words(2, PAGE, PROGRAM, PROGRAM + PAGE, 0, LIBRARY, LIBRARY + PAGE, 0)
        notes += note(NT_FILE, files + b"/bin/app\0/bin/App.dll (deleted)\0")
    # A dynamic section, the loader's r_debug, and a link map of one library.
    links = words(DT_DEBUG, DATA + 16, 1, DATA + 32, LIBRARY, DATA + 64, 0, 0) + b"/lib/a.so".ljust(16, b"\0")
    program = elf(ET_DYN, machine, [(PT_LOAD, 120, b"")])
    segments = [
        (PT_NOTE, 0, notes),
        (PT_LOAD, PROGRAM, program),
        (PT_LOAD, DATA, links),
        (PT_DYNAMIC, DATA, b""),
    ]
    # An odd size makes the fuzz target give the core as its own program.
    return elf(ET_CORE, machine, segments) + b"\0"


def ia64_image(descriptors):
    """One procedure with its unwind table, and the registers that the fuzz target starts from."""
    table, info, code = 64 + 2 * 56, 64 + 2 * 56 + 24, 0x1000
    header = elf(ET_DYN, MACHINES["ia64"], [(0, 0, b"")] * 2)[:64]
    segments = struct.pack("<II", PT_LOAD, 5) + words(0, 0, 0, 2 * code, 2 * code, 8)
    segments += struct.pack("<II", PT_IA_64_UNWIND, 4) + words(table, table, 0, 24, 24, 8)
    entry = words(code, code + 0x100, info, 1 << 48 | 3) + bytes.fromhex(descriptors).ljust(24, b"\0")
    stacks = words(code + 0x30, 0x48A) * 8
    return header + segments + entry + stacks + words(code + 0x30, 0x8000, 0x4000, 0x48A, code + 0x40)


def bundle():
    header = struct.pack("<III", 6, 0, 2) + b"\2id" + bytes(40)
    return header + b"".join(words(64, 100, 50) + b"\1\7" + name for name in (b"Lib.dll", b"App.dll"))


def aot_metadata():
    """App.Box<T>.Open(T[]). A number is stored doubled, and a handle is an offset and then a kind."""

    def handle(kind, offset):
        return struct.pack("<H", (offset << 7 | kind) << 2 | 1)

    scope, space, reference, vector, variable, string = 0x39, 0x30, 0x3D, 0x37, 0x3F, 0x1A
    records = {
        0: struct.pack("<I", 0xDEADDFFD) + bytes([2, 2 * 8]),
        8: bytes([0, 2 * 48]),
        12: handle(scope, 8) + bytes([2 * 48]),
        16: handle(space, 12) + bytes([2 * 52]),
        20: handle(reference, 16) + bytes([2]) + handle(string, 48),
        28: bytes([0, 0]) + handle(reference, 16) + bytes([2]) + handle(vector, 36),
        36: handle(variable, 40),
        48: b"\6App\12Box`1\10Open",
    }
    blob = b""
    for offset, contents in records.items():
        blob = blob.ljust(offset, b"\0") + contents
    return bytes([0, 0, 0x3C, 20, 58, 28, 0, 0]) + blob


def mono_arm64():
    """An unwind program, and as much code: a large frame's prolog, and both kinds of epilog."""
    leave, ret = 0x910003BF, 0xD65F03C0
    code = [0x9100023F, 0xA9007BFD, leave, 0xA8C27BFD, ret, leave, 0xA9407BFD, 0x910083FF, ret]
    return bytes.fromhex("0c1f00 48" + "0e20" * 16) + struct.pack("<9I", *code)


def elf_module(compiler):
    """Laid out in the file as it is in memory, at the address that the fuzz target gives it."""
    layout = (
        "-Ttext-segment=0x10000,-z,max-page-size=16,-z,noseparate-code,-z,norelro,--build-id,--eh-frame-hdr"
    )
    source = SAMPLES.with_name("elf_module.S")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "metadata").write_bytes(aot_metadata()[8:])
        Path(folder, "module.S").write_bytes(source.read_bytes())
        flags = ["-shared", "-nostdlib", "-gz", f"-ffile-prefix-map={folder}=.", f"-Wl,{layout}"]
        subprocess.run([compiler, *flags, "-g", "module.S", "-o", "module"], cwd=folder, check=True)
        return Path(folder, "module").read_bytes()


def packets(size_parity):
    """An even size is for GDB's stub, and an odd one for LLDB's."""
    requests = (
        "qSupported ? qfThreadInfo qsThreadInfo qC qAttached Hg1 g p3 m10000,10 c M0,1:00 qRegisterInfo1"
    )
    requests += (
        " qHostInfo qXfer:features:read:target.xml:0,9 qXfer:auxv:read::0,99 qXfer:exec-file:read::0,9"
    )
    requests += " qXfer:libraries-svr4:read::0,999 QStartNoAckMode k"
    text = "".join(f"${request}#00" for request in requests.split()).encode()
    return text + b"+" * ((len(text) + size_parity) % 2)


def main():
    samples = {
        "bundle/two-files": bundle(),
        # push rbp; push rbx; sub rsp, 0x28; lea rbp, [rsp + 0x30]; nop; add rsp, 0x28; pop rbx; pop rbp; ret
        "unwind/x64": bytes.fromhex(
            "010b0435 0b03 0642 0230 0150  55 53 4883ec28 488d6c2430 90 4883c428 5b 5d c3"
        ),
        # A record of 8 instructions, with one epilog: set_fp, save_fplr_x, end
        "unwind/arm64": bytes.fromhex("00000000 08004008 06004000 e181e4e4"),
        "unwind/arm64-packed": struct.pack("<I", 1 | 40 << 2 | 1 << 13 | 3 << 16 | 3 << 21 | 8 << 23),
        "native_aot/metadata": aot_metadata(),
        "native_aot/symbol": b"\3App_Box_1<Int32____Array<S_P_CoreLib_Guid>>___ctor<System___Canon>",
        "native_aot/type-symbol": b"\3_ZTV20Boxed_App_Shop_Pair_2<__Pointer<Bool>____ByRef<String>>",
        "mono/arm64": mono_arm64(),
        "debug_info/two-records": bytes.fromhex("02 03 14 21 03 15 22"),
        "ia64/descriptors": bytes.fromhex("06 b86c24 81 fc030524 01 c002 00 f00904 ff0373 3f a1 f9e40006"),
        "ia64/fixed-frame": ia64_image("06 e00102 3f"),
        "ia64/saves": ia64_image("462006 e00102 d3 c1 3f"),
        "ia64/signal-frame": ia64_image("00 ff0373 3f"),
        "elf_module/x64": elf_module("x86_64-linux-gnu-gcc"),
        "elf_module/arm64": elf_module("aarch64-linux-gnu-gcc"),
        "stub/gdb": packets(0),
        "stub/lldb": packets(1),
        "core_file/link-map": core(MACHINES["ia64"], lists_files=False),
        **{f"core_file/{name}": core(machine, lists_files=True) for name, machine in MACHINES.items()},
    }
    for name, contents in samples.items():
        (SAMPLES / name).parent.mkdir(exist_ok=True)
        (SAMPLES / name).write_bytes(contents)


if __name__ == "__main__":
    main()

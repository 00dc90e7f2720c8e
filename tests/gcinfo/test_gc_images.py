"""GC info in real ReadyToRun images, against the images' own unwind tables and instructions."""

import json
import struct

import pytest

from harness import CACHE, RUNTIMES, jitscope, require, run

CORELIB = "System.Private.CoreLib.dll"


def package(name, version):
    return require(CACHE / "nuget" / f"microsoft.netcore.app.{name}" / version, "run scripts/setup gcinfo")


class Image:
    def __init__(self, path):
        data = path.read_bytes()
        (header,) = struct.unpack_from("<I", data, 0x3C)
        section_count, optional_size = struct.unpack_from("<H12xH", data, header + 6)
        optional = header + 24
        is_wide = data[optional + 1] == 2
        (self.base,) = struct.unpack_from("<24xQ" if is_wide else "<28xI", data, optional)
        self.memory = bytearray(struct.unpack_from("<I", data, optional + 56)[0])
        for index in range(section_count):
            address, size, offset = struct.unpack_from("<12xIII", data, optional + optional_size + 40 * index)
            self.memory[address : address + size] = data[offset : offset + size]
        table, size = struct.unpack_from("<II", data, optional + (112 if is_wide else 96) + 3 * 8)
        self.function_table = self.memory[table : table + size].removesuffix(b"\xff" * 4)

    def number(self, address, size):
        return int.from_bytes(self.memory[address : address + size], "little")

    def function_ends(self, arch):
        """By start, for bodies and funclets alike."""
        if arch == "x64":
            return {start: end for start, end, _ in struct.iter_unpack("<III", self.function_table)}
        unit = 4 if arch == "arm64" else 2
        entries = [(start & ~1, unwind) for start, unwind in struct.iter_unpack("<II", self.function_table)]
        return {start: start + unit * (self.number(unwind, 4) & 0x3FFFF) for start, unwind in entries}

    def follows_call(self, arch, version, address):
        word = self.number(address - 4, 4)
        if arch == "arm64":
            is_tail_call = version == 2 and word & 0xFFFFFC1F == 0xD61F0000  # br, listed only by .NET 8
            return word >> 26 == 0b100101 or word & 0xFFFFFC1F == 0xD63F0000 or is_tail_call  # bl, blr
        if arch == "arm32":
            return word >> 16 & 0xFF87 == 0x4780 or word & 0xD000F800 == 0xD000F000  # blx, bl
        indirect = [
            (self.number(address - size, 1), self.number(address - size + 1, 1)) for size in (2, 3, 4, 6, 7)
        ]
        return self.number(address - 5, 1) == 0xE8 or any(
            op == 0xFF and modrm >> 3 & 7 == 2 for op, modrm in indirect
        )


def check_image(path, arch, version):
    """Gives the numbers of methods and of safepoints."""
    image = Image(path)
    ends = image.function_ends(arch)
    # There is one method a line.
    lines = jitscope("gcinfo", path, "--json").stdout.splitlines()[1:-1]
    safepoints = 0
    for line in lines:
        method = json.loads(line.rstrip(","))
        assert (method.get("format"), method.get("arch")) == (version, arch), method
        start = int(method["address"], 16) - image.base
        end = [ends.pop(start + offset) for offset in [0, *method["funclets"]]][-1]
        assert method["header"]["code_length"] == end - start, method["name"]
        for offset, _ in method["safepoints"]:
            assert image.follows_call(arch, version, start + offset), (method["name"], offset)
        safepoints += len(method["safepoints"])
    assert not ends
    print(f"{arch}, format {version}: {len(lines)} methods, {safepoints} safepoints")
    return len(lines), safepoints


@pytest.mark.parametrize(
    ("platform", "release", "arch", "version"),
    [
        ("linux-arm", "8.0.6", "arm32", 2),
        ("linux-arm64", "8.0.31", "arm64", 2),
        ("linux-arm64", "9.0.20", "arm64", 3),
        ("linux-arm64", "10.0.12", "arm64", 4),
        ("linux-x64", "11.0.0", "x64", 5),
    ],
)
def test_every_method_of_corelib(platform, release, arch, version):
    path = next(package(f"runtime.{platform}", release).glob(f"runtimes/**/{CORELIB}"))
    methods, safepoints = check_image(path, arch, version)
    assert methods > 30_000
    assert safepoints > 50_000


@pytest.mark.parametrize(
    ("release", "runtime", "version"), [("9.0.20", RUNTIMES[1], 3), ("10.0.12", RUNTIMES[2], 4)]
)
def test_arm32_from_crossgen(release, runtime, version, tmp_path):
    compiler = package("crossgen2.linux-x64", release) / "tools" / "crossgen2"
    compiler.chmod(0o755)
    output = tmp_path / "arm.dll"
    source = runtime.framework / "System.Linq.Expressions.dll"
    run(
        [
            compiler,
            source,
            "-o",
            output,
            "-r",
            runtime.framework / "*.dll",
            "--targetos",
            "linux",
            "--targetarch",
            "arm",
            "-O",
        ]
    )
    methods, safepoints = check_image(output, "arm32", version)
    assert methods > 5_000
    assert safepoints > 10_000

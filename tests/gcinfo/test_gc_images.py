"""GC info in real ReadyToRun images, against the images' own unwind tables and instructions."""

import json
import struct

import pytest

from harness import Runtime, jitscope
from harness.dotnet import packed_library
from harness.pe import PeImage


class Image(PeImage):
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
    methods, safepoints = check_image(packed_library(platform, release), arch, version)
    assert methods > 30_000
    assert safepoints > 50_000


@pytest.mark.parametrize(("runtime", "version"), [(Runtime(9), 3), (Runtime(10), 4)], ids=str)
def test_arm32_from_crossgen(runtime, version, tmp_path):
    source = runtime.framework / "System.Linq.Expressions.dll"
    image = runtime.crossgen([source], tmp_path / "arm.dll", "--targetos", "linux", "--targetarch", "arm")
    methods, safepoints = check_image(image, "arm32", version)
    assert methods > 5_000
    assert safepoints > 10_000

"""Reading a ReadyToRun image's sections and exception directory, apart from jitscope."""

import struct


class PeImage:
    """`memory` is the image as it is mapped, by RVA."""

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

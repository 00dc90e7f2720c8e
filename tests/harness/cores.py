"""Changing the memory in an ELF core file."""

import bisect
import os
import struct
from typing import NamedTuple

PAGE = 4096
PT_LOAD = 1
_PROGRAM_HEADER = struct.Struct("<IIQQQQQQ")
_TABLE_OFFSET, _TABLE_COUNT = 32, 56


class Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    start: int
    physical: int
    dumped: int
    size: int
    alignment: int

    @property
    def end(self):
        return self.start + self.dumped


class CoreFile:
    """`restore` undoes every change."""

    def __init__(self, path):
        self.path, self._size = path, path.stat().st_size
        self._former = []
        table, count = struct.unpack("<32xQ16xH", self._read(0, 58))
        contents = self._read(table, count * _PROGRAM_HEADER.size)
        self._headers = self._true_headers = [
            Segment(*each) for each in _PROGRAM_HEADER.iter_unpack(contents)
        ]
        self.segments = [header for header in self._headers if header.kind == PT_LOAD and header.dumped]
        self._starts = [segment.start for segment in self.segments]

    def _read(self, offset, size):
        with open(self.path, "rb", buffering=0) as file:
            return os.pread(file.fileno(), size, offset)

    def _write(self, offset, data):
        with open(self.path, "r+b", buffering=0) as file:
            os.pwrite(file.fileno(), data, offset)

    def _change(self, offset, data):
        self._former.append((offset, self._read(offset, len(data))))
        self._write(offset, data)

    def _segment_at(self, address):
        return self.segments[bisect.bisect_right(self._starts, address) - 1]

    def holds(self, address, size=1):
        segment = self._segment_at(address)
        return segment.start <= address <= segment.end - size

    def offset(self, address):
        assert self.holds(address), f"{self.path} does not have {address:#x}"
        segment = self._segment_at(address)
        return segment.offset + address - segment.start

    def integer(self, address, size):
        return int.from_bytes(self._read(self.offset(address), size), "little")

    def write(self, address, data):
        self._change(self.offset(address), data)

    def drop_page(self, page):
        """Splits a segment around the page. The longer table goes at the end of the file."""
        headers = []
        for header in self._headers:
            if header.kind != PT_LOAD or not header.start <= page < header.end:
                headers.append(header)
                continue
            before, skipped = page - header.start, page + PAGE - header.start
            rest = {"dumped": header.dumped - skipped, "size": header.size - skipped}
            after = header._replace(offset=header.offset + skipped, start=page + PAGE, **rest)
            headers += [part for part in (header._replace(dumped=before, size=before), after) if part.size]
        self._headers = headers
        table = self._size + -self._size % PAGE
        self._write(table, b"".join(_PROGRAM_HEADER.pack(*header) for header in headers))
        self._change(_TABLE_OFFSET, struct.pack("<Q", table))
        self._change(_TABLE_COUNT, struct.pack("<H", len(headers)))

    def restore(self):
        while self._former:
            self._write(*self._former.pop())
        self._headers = self._true_headers
        os.truncate(self.path, self._size)

"""Writes Mono's symbol file format 32, of which no real file is known."""

import struct
from dataclasses import dataclass

MAGIC = 0x45E82623FD7FA614
HEADER_SIZE = 52


@dataclass(frozen=True)
class Source:
    path: str
    namespaces: tuple = ()  # numbered from 1


@dataclass(frozen=True)
class Method:
    token: int
    full_name: str
    source: int  # from 1
    rows: tuple  # (line, IL offset)
    local_names: tuple = ()
    namespace: int = 0


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def counted(data):
    return words(len(data)) + data


def write(sources, methods):
    body = bytearray()

    def place(*parts):
        offset = HEADER_SIZE + len(body)
        body.extend(b"".join(parts))
        return offset

    index, by_source = [], [[] for _ in sources]
    for number, method in enumerate(methods, 1):
        lines = [line for line, _ in method.rows] or [0]
        name = place(counted(method.full_name.partition("(")[0].rpartition(".")[2].encode()))
        full_name = place(counted(method.full_name.encode()))
        local_table = place(
            *(counted(text.encode()) + words(0) + counted(b"\6\10") for text in method.local_names)
        )
        line_table = place(*(words(*row) for row in method.rows))
        entry = place(
            words(method.source, method.token, min(lines), max(lines), 0, 0),
            words(len(method.local_names), len(method.rows), name, full_name, 0, local_table, line_table),
            words(method.namespace),
        )
        index.append(words(entry, full_name, method.token))
        by_source[method.source - 1].append(words(number, entry, min(lines), max(lines)))

    source_entries = []
    for number, (source, listed) in enumerate(zip(sources, by_source), 1):
        namespaces = [
            counted(name.encode()) + words(position, position - 1, 1) + counted(b"System")
            for position, name in enumerate(source.namespaces, 1)
        ]
        offsets = place(counted(source.path.encode())), place(*listed), place(*namespaces)
        source_entries.append(words(number, len(listed), len(namespaces), *offsets))

    data_section = words(HEADER_SIZE, len(body))
    method_table = words(len(index), place(*index), 12 * len(index))
    source_table = words(len(sources), place(*source_entries), 24 * len(sources))
    header = struct.pack("<QII", MAGIC, 32, HEADER_SIZE + len(body))
    return header + data_section + source_table + method_table + words(0) + body


SAMPLE_SOURCES = [Source("/src/café au lait/Till.cs", ("Shop", "Shop.Books")), Source("Coin.cs")]
SAMPLE_METHODS = [
    Method(
        0x06000003, "Shop.Books.Till.Count(string)", 1, ((20, 0), (22, 6), (21, 300)), ("total", "größe"), 2
    ),
    Method(0x06000001, "Shop.Coin.op_Explicit(Shop.Coin)", 2, ((12, 0),)),
]

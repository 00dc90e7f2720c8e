#include "format/pe.h"

#include "support/inflate.h"
#include "support/vector.h"

enum {
    DOS_NEW_HEADER = 0x3c,
    PE_SIGNATURE = 0x4550,
    PE32_MAGIC = 0x10b,
    PE64_MAGIC = 0x20b,
    SECTION_HEADER_SIZE = 40,
    SECTION_EXECUTABLE = 0x20000000,
    SECTION_LIMIT = 96,   /* the Windows loader's */
    HEADERS_LIMIT = 4096, /* what is read of an image in memory to learn its size */

    DIRECTORY_EXPORTS = 0,
    DIRECTORY_RELOCATIONS = 5,
    DIRECTORY_DEBUG = 6,
    DIRECTORY_CLI = 14,

    CLI_METADATA = 8,
    CLI_RESOURCES = 24,
    CLI_NATIVE_HEADER = 64,
    CLI_HEADER_SIZE = 72,

    EXPORT_NAME_COUNT = 24,
    EXPORT_DIRECTORY_SIZE = 40,
    EXPORT_LIMIT = 1 << 16, /* an ordinal has 16 bits */

    DEBUG_ENTRY_SIZE = 28,
    DEBUG_CODEVIEW = 2,
    DEBUG_EMBEDDED_PDB = 17,
    PORTABLE_MINOR_VERSION = 0x504d,
    CODEVIEW_SIGNATURE = 0x53445352,     /* RSDS */
    EMBEDDED_PDB_SIGNATURE = 0x4244504d, /* MPDB */
    EMBEDDED_PDB_LIMIT = 256 << 20,
};

bool js_pe_has_magic(js_bytes bytes) {
    return bytes.size >= 2 && memcmp(bytes.data, "MZ", 2) == 0;
}

static js_pe_range range_at(js_bytes bytes, size_t offset) {
    js_cursor cursor = js_cursor_at(bytes, offset);
    uint32_t rva = js_cursor_u32(&cursor);
    return (js_pe_range){rva, js_cursor_u32(&cursor)};
}

static bool read_optional_header(js_pe *pe, js_bytes header, js_pe_range *cli, js_error *error) {
    js_cursor cursor = js_cursor_at(header, 0);
    uint16_t magic = js_cursor_u16(&cursor);
    if (magic != PE32_MAGIC && magic != PE64_MAGIC)
        return js_fail(error, JS_CORRUPT, "the PE optional header has the unknown magic %#x", magic);
    pe->is_64_bit = magic == PE64_MAGIC;
    js_cursor_take(&cursor, pe->is_64_bit ? 22 : 26); /* linker version, code and data sizes and bases */
    pe->preferred_base = pe->is_64_bit ? js_cursor_u64(&cursor) : js_cursor_u32(&cursor);
    js_cursor_take(&cursor, 24); /* alignments and versions */
    pe->image_size = js_cursor_u32(&cursor);
    pe->headers_size = js_cursor_u32(&cursor);
    js_cursor_take(&cursor, pe->is_64_bit ? 44 : 28); /* checksum, flags, stack and heap sizes */
    uint64_t count = js_cursor_u32(&cursor);
    js_bytes directories = js_cursor_take(&cursor, count * sizeof(js_pe_range));
    pe->exports = range_at(directories, DIRECTORY_EXPORTS * sizeof(js_pe_range));
    pe->relocations = range_at(directories, DIRECTORY_RELOCATIONS * sizeof(js_pe_range));
    pe->debug = range_at(directories, DIRECTORY_DEBUG * sizeof(js_pe_range));
    *cli = range_at(directories, DIRECTORY_CLI * sizeof(js_pe_range));
    return js_cursor_check(&cursor, "the PE optional header", error);
}

static bool read_headers(js_pe *pe, js_pe_range *cli, js_error *error) {
    if (!js_pe_has_magic(pe->bytes))
        return js_fail(error, JS_CORRUPT, "not a PE image");
    js_cursor cursor = js_cursor_at(pe->bytes, DOS_NEW_HEADER);
    cursor = js_cursor_at(pe->bytes, js_cursor_u32(&cursor));
    uint32_t signature = js_cursor_u32(&cursor);
    pe->machine = js_cursor_u16(&cursor);
    size_t section_count = js_cursor_u16(&cursor);
    js_cursor_take(&cursor, 12); /* time stamp and COFF symbols */
    uint16_t optional_size = js_cursor_u16(&cursor);
    js_cursor_u16(&cursor); /* characteristics */
    js_bytes optional = js_cursor_take(&cursor, optional_size);
    pe->section_table = js_cursor_take(&cursor, section_count * SECTION_HEADER_SIZE);
    if (!js_cursor_check(&cursor, "the PE header", error))
        return false;
    if (signature != PE_SIGNATURE)
        return js_fail(error, JS_CORRUPT, "not a PE image");
    if (section_count > SECTION_LIMIT)
        return js_fail(error, JS_LIMIT, "the PE image has more than %d sections", SECTION_LIMIT);
    return read_optional_header(pe, optional, cli, error);
}

static bool read_cli_header(js_pe *pe, js_pe_range cli, js_error *error) {
    js_bytes header;
    if (!cli.rva)
        return true;
    if (!js_pe_read(pe, (js_pe_range){cli.rva, CLI_HEADER_SIZE}, "the CLI header", &header, error))
        return false;
    pe->metadata = range_at(header, CLI_METADATA);
    pe->resources = range_at(header, CLI_RESOURCES);
    pe->native_header = range_at(header, CLI_NATIVE_HEADER);
    return true;
}

bool js_pe_open(js_pe *pe, js_bytes bytes, js_pe_layout layout, js_error *error) {
    *pe = (js_pe){.bytes = bytes, .layout = layout};
    js_pe_range cli;
    return read_headers(pe, &cli, error) && read_cli_header(pe, cli, error);
}

static size_t flat_size(const js_pe *pe) {
    size_t size = 0;
    for (size_t i = 0; i < js_pe_section_count(pe); i++) {
        js_pe_section section = js_pe_section_at(pe, i);
        size = JS_MAX(size, (size_t)section.file_offset + section.file_size);
    }
    return size;
}

static bool fetch_headers(js_pe *pe, js_byte_source source, size_t size, js_pe_range *cli, js_error *error) {
    js_lazy_destroy(pe->lazy);
    js_bytes whole;
    pe->lazy = js_lazy_create(source, size, &whole, error);
    if (!pe->lazy)
        return false;
    /* A small image in a heap block may be followed by nothing, so fetch as little as will parse. */
    enum { STEP = 512 };
    for (size_t length = STEP;; length += STEP) {
        pe->bytes = (js_bytes){whole.data, JS_MIN(length, size)};
        if (!js_lazy_fetch(pe->lazy, pe->bytes, error))
            return false;
        if (read_headers(pe, cli, error))
            break;
        if (length >= HEADERS_LIMIT || !js_pe_has_magic(pe->bytes))
            return false;
    }
    pe->bytes = whole;
    return true;
}

bool js_pe_open_source(js_pe *pe, js_byte_source source, js_pe_layout layout, js_error *error) {
    *pe = (js_pe){.layout = layout};
    js_pe_range cli;
    if (fetch_headers(pe, source, HEADERS_LIMIT, &cli, error) &&
        fetch_headers(pe, source, layout == JS_PE_MAPPED ? pe->image_size : flat_size(pe), &cli, error) &&
        read_cli_header(pe, cli, error))
        return true;
    js_pe_close(pe);
    return false;
}

void js_pe_close(js_pe *pe) {
    js_lazy_destroy(pe->lazy);
    *pe = (js_pe){0};
}

size_t js_pe_section_count(const js_pe *pe) {
    return pe->section_table.size / SECTION_HEADER_SIZE;
}

js_pe_section js_pe_section_at(const js_pe *pe, size_t index) {
    enum { VIRTUAL_SIZE = 8, RVA = 12, FILE_SIZE = 16, FILE_OFFSET = 20, FLAGS = 36 };
    const uint8_t *header = pe->section_table.data + index * SECTION_HEADER_SIZE;
    uint32_t size = js_le32(header + VIRTUAL_SIZE), file_size = js_le32(header + FILE_SIZE);
    size = size ? size : file_size;
    return (js_pe_section){.rva = js_le32(header + RVA),
                           .size = size,
                           .file_offset = js_le32(header + FILE_OFFSET),
                           .file_size = JS_MIN(size, file_size),
                           .is_executable = js_le32(header + FLAGS) & SECTION_EXECUTABLE};
}

static bool locate(const js_pe *pe, js_pe_range range, bool may_shorten, const char *what, js_bytes *bytes,
                   js_error *error) {
    *bytes = (js_bytes){0};
    if (!range.size)
        return true;
    for (size_t i = 0; i < js_pe_section_count(pe); i++) {
        js_pe_section section = js_pe_section_at(pe, i);
        if (range.rva < section.rva || range.rva - section.rva >= section.file_size)
            continue;
        uint32_t inside = range.rva - section.rva, room = section.file_size - inside;
        if (range.size > room && !may_shorten)
            break;
        uint64_t offset = pe->layout == JS_PE_MAPPED ? range.rva : (uint64_t)section.file_offset + inside;
        return js_bytes_slice(pe->bytes, offset, JS_MIN(range.size, room), bytes) ||
               js_fail(error, JS_CORRUPT, "the image is truncated: %s lies past its end", what);
    }
    return js_fail(error, JS_CORRUPT, "%s, at RVA %#x, lies outside the image's sections", what, range.rva);
}

bool js_pe_view(const js_pe *pe, js_pe_range range, const char *what, js_bytes *bytes, js_error *error) {
    return locate(pe, range, false, what, bytes, error);
}

bool js_pe_read(const js_pe *pe, js_pe_range range, const char *what, js_bytes *bytes, js_error *error) {
    return locate(pe, range, false, what, bytes, error) && js_lazy_fetch(pe->lazy, *bytes, error);
}

bool js_pe_read_some(const js_pe *pe, js_pe_range range, const char *what, js_bytes *bytes, js_error *error) {
    return locate(pe, range, true, what, bytes, error) && js_lazy_fetch(pe->lazy, *bytes, error);
}

static bool read_export_item(const js_pe *pe, uint32_t table, uint32_t index, uint32_t size, uint32_t *value,
                             js_error *error) {
    js_bytes item;
    if (!js_pe_read(pe, (js_pe_range){table + index * size, size}, "the export table", &item, error))
        return false;
    *value = size == 2 ? js_le16(item.data) : js_le32(item.data);
    return true;
}

bool js_pe_export(const js_pe *pe, const char *name, uint32_t *rva, js_error *error) {
    js_bytes directory, text;
    js_pe_range range = {pe->exports.rva, pe->exports.rva ? EXPORT_DIRECTORY_SIZE : 0};
    if (!js_pe_read(pe, range, "the export table", &directory, error))
        return false;
    js_cursor cursor = js_cursor_at(directory, EXPORT_NAME_COUNT);
    uint32_t count = js_cursor_u32(&cursor);
    uint32_t addresses = js_cursor_u32(&cursor);
    uint32_t names = js_cursor_u32(&cursor);
    uint32_t ordinals = js_cursor_u32(&cursor);
    if (count > EXPORT_LIMIT)
        return js_fail(error, JS_LIMIT, "the image claims more than %d exports", EXPORT_LIMIT);
    js_pe_range wanted = {0, strlen(name) + 1};
    for (uint32_t i = 0, ordinal; i < count; i++) {
        if (!read_export_item(pe, names, i, 4, &wanted.rva, error) ||
            !js_pe_read_some(pe, wanted, "an exported name", &text, error))
            return false;
        if (text.size == wanted.size && memcmp(text.data, name, text.size) == 0)
            return read_export_item(pe, ordinals, i, 2, &ordinal, error) &&
                   read_export_item(pe, addresses, ordinal, 4, rva, error);
    }
    return js_fail(error, JS_NOT_FOUND, "the image does not export %s", name);
}

static bool read_codeview(const js_pe *pe, js_pe_range range, const uint8_t *stamp, js_pe_debug *debug,
                          js_error *error) {
    js_bytes data;
    if (!js_pe_read(pe, range, "the CodeView entry", &data, error))
        return false;
    js_cursor cursor = js_cursor_at(data, 0);
    if (js_cursor_u32(&cursor) != CODEVIEW_SIGNATURE)
        return true;
    js_bytes guid = js_cursor_take(&cursor, JS_GUID_SIZE);
    js_cursor_u32(&cursor); /* age */
    const char *path = js_cursor_string(&cursor);
    if (cursor.failed || !guid.data)
        return js_fail(error, JS_CORRUPT, "the CodeView entry is truncated");
    debug->pdb_path = path;
    memcpy(debug->pdb_id, guid.data, JS_GUID_SIZE);
    memcpy(debug->pdb_id + JS_GUID_SIZE, stamp, JS_PDB_ID_SIZE - JS_GUID_SIZE);
    return true;
}

bool js_pe_read_debug(const js_pe *pe, js_pe_debug *debug, js_error *error) {
    enum { STAMP = 4, MINOR_VERSION = 10, TYPE = 12, SIZE = 16, RVA = 20 };
    *debug = (js_pe_debug){0};
    js_bytes directory;
    if (!js_pe_read(pe, pe->debug, "the debug directory", &directory, error))
        return false;
    for (size_t offset = 0; offset + DEBUG_ENTRY_SIZE <= directory.size; offset += DEBUG_ENTRY_SIZE) {
        const uint8_t *entry = directory.data + offset;
        js_pe_range data = {js_le32(entry + RVA), js_le32(entry + SIZE)};
        uint32_t type = js_le32(entry + TYPE);
        if (type == DEBUG_EMBEDDED_PDB)
            debug->embedded_pdb = data;
        /* A ReadyToRun image has an entry for its native code besides the portable one. */
        if (type != DEBUG_CODEVIEW || debug->is_portable || !data.rva)
            continue;
        if (!read_codeview(pe, data, entry + STAMP, debug, error))
            return false;
        debug->is_portable = debug->pdb_path && js_le16(entry + MINOR_VERSION) == PORTABLE_MINOR_VERSION;
    }
    return true;
}

bool js_pe_embedded_pdb(const js_pe *pe, js_pe_range range, js_bytes *pdb, js_error *error) {
    js_bytes data;
    if (!js_pe_read(pe, range, "the embedded PDB", &data, error))
        return false;
    js_cursor cursor = js_cursor_at(data, 0);
    uint32_t signature = js_cursor_u32(&cursor);
    uint32_t size = js_cursor_u32(&cursor);
    js_bytes deflated = js_cursor_take(&cursor, js_cursor_remaining(&cursor));
    if (signature == EMBEDDED_PDB_SIGNATURE && size > EMBEDDED_PDB_LIMIT)
        return js_fail(error, JS_LIMIT, "the embedded PDB is larger than %d MiB", EMBEDDED_PDB_LIMIT >> 20);
    if (signature != EMBEDDED_PDB_SIGNATURE || !size || size / JS_INFLATE_RATIO > deflated.size)
        return js_fail(error, JS_CORRUPT, "the embedded PDB has a corrupt header");
    uint8_t *inflated = malloc(size);
    if (!inflated)
        return js_fail_memory(error);
    if (!js_inflate(deflated, inflated, size, "the embedded PDB", error)) {
        free(inflated);
        return false;
    }
    *pdb = (js_bytes){inflated, size};
    return true;
}

bool js_pe_resource(const js_pe *pe, uint32_t offset, js_bytes *contents, js_error *error) {
    uint32_t rva = pe->resources.rva + offset;
    js_bytes length;
    return js_pe_read(pe, (js_pe_range){rva, 4}, "a resource", &length, error) &&
           js_pe_read(pe, (js_pe_range){rva + 4, js_le32(length.data)}, "a resource", contents, error);
}

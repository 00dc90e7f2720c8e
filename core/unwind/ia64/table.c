#include "unwind/ia64/table.h"

#include "format/ia64_rule.h"

enum { ENTRY_FIELDS = 3, INFO_VERSION = 1, HPUX_HEADER_VERSION = 2, HEADERS_SIZE = 4096 };

static size_t field_size(const js_ia64_table *table) {
    return table->is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* The first segment of this type that holds `address`, or simply the first if that is NULL. */
static bool find_segment(Elf *elf, unsigned type, const uint64_t *address, GElf_Phdr *segment) {
    for (int i = 0; gelf_getphdr(elf, i, segment); i++)
        if (segment->p_type == type && (!address || *address - segment->p_vaddr < segment->p_memsz))
            return true;
    return false;
}

/* HP-UX begins the segment with a version and the table's bounds, as 64-bit words in ELF32 too. */
static bool read_hpux_header(const js_ia64_host *host, js_ia64_table *table, js_error *error) {
    uint8_t header[3 * sizeof(uint64_t)];
    size_t got = host->read(host->context, table->start, header, sizeof header);
    if (got != sizeof header)
        return js_fail(error, JS_UNREADABLE, "cannot read the unwind header at 0x%" PRIx64, table->start);
    js_cursor cursor = {.bytes = {header, sizeof header}, .big_endian = host->big_endian};
    uint32_t version = (uint32_t)js_cursor_u64(&cursor);
    table->start = table->base + js_cursor_u64(&cursor);
    table->end = table->base + js_cursor_u64(&cursor);
    return version == HPUX_HEADER_VERSION ||
           js_fail(error, JS_UNSUPPORTED, "the HP-UX unwind header has version %" PRIu32 ", not %d", version,
                   HPUX_HEADER_VERSION);
}

bool js_ia64_table_of_elf(const js_ia64_host *host, Elf *elf, uint64_t bias, js_ia64_table *table,
                          js_error *error) {
    GElf_Ehdr header;
    GElf_Phdr unwind, text;
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_IA_64)
        return js_fail(error, JS_MISMATCH, "it is not an IA-64 ELF image");
    if (!find_segment(elf, PT_LOAD, NULL, &text))
        return js_fail(error, JS_UNSUPPORTED,
                       "it has no loadable segment; an object file must be linked first");
    *table = (js_ia64_table){.is_32_bit = gelf_getclass(elf) == ELFCLASS32};
    if (!find_segment(elf, PT_IA_64_UNWIND, NULL, &unwind) || !unwind.p_memsz)
        return true;
    if (!find_segment(elf, PT_LOAD, &unwind.p_vaddr, &text))
        return js_fail(error, JS_CORRUPT, "its unwind table lies in no loaded segment");
    table->base = bias + text.p_vaddr;
    table->start = bias + unwind.p_vaddr;
    table->end = table->start + unwind.p_memsz;
    if (header.e_ident[EI_OSABI] == ELFOSABI_HPUX && !read_hpux_header(host, table, error))
        return false;
    uint64_t text_end = table->base + text.p_memsz;
    return (table->start <= table->end && table->end <= text_end &&
            (table->end - table->start) % (ENTRY_FIELDS * field_size(table)) == 0) ||
           js_fail(error, JS_CORRUPT,
                   "the bounds of its unwind table (0x%" PRIx64 "-0x%" PRIx64 ") are corrupt", table->start,
                   table->end);
}

bool js_ia64_table_of_image(const js_ia64_host *host, uint64_t address, js_ia64_table *table,
                            js_error *error) {
    _Alignas(uint64_t) char headers[HEADERS_SIZE];
    size_t size = host->read(host->context, address, headers, sizeof headers);
    if (size < sizeof(Elf64_Ehdr))
        return js_fail(error, JS_UNREADABLE, "cannot read the ELF header at 0x%" PRIx64, address);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(headers, size);
    GElf_Phdr first;
    uint64_t bias = find_segment(elf, PT_LOAD, NULL, &first) ? address - (first.p_vaddr - first.p_offset) : 0;
    bool found = js_ia64_table_of_elf(host, elf, bias, table, error);
    elf_end(elf);
    return found || js_fail_within(error, "the image at 0x%" PRIx64, address);
}

uint64_t js_ia64_table_size(const js_ia64_table *table) {
    return table->end > table->start ? (table->end - table->start) / (ENTRY_FIELDS * field_size(table)) : 0;
}

static JS_IA64_INLINE bool read_field(js_ia64_memory *memory, const js_ia64_table *table, uint64_t index,
                                      uint64_t *address, js_error *error) {
    uint8_t spare[sizeof(uint32_t)];
    const uint8_t *bytes;
    uint64_t offset = 0;
    if (!table->is_32_bit) {
        if (!js_ia64_memory_word(memory, JS_IA64_TABLE, table->start + index * sizeof offset, &offset, error))
            return js_fail_within(error, "the unwind table");
    } else if ((bytes = js_ia64_memory_fetch(memory, JS_IA64_TABLE, table->start + index * sizeof spare,
                                             sizeof spare, spare, error))) {
        offset = memory->host.big_endian ? __builtin_bswap32(js_le32(bytes)) : js_le32(bytes);
    } else {
        return js_fail_within(error, "the unwind table");
    }
    *address = table->base + offset;
    return true;
}

bool js_ia64_table_entry(js_ia64_memory *memory, const js_ia64_table *table, uint64_t index,
                         js_ia64_entry *entry, js_error *error) {
    if (!read_field(memory, table, index * ENTRY_FIELDS, &entry->start, error) ||
        !read_field(memory, table, index * ENTRY_FIELDS + 1, &entry->end, error) ||
        !read_field(memory, table, index * ENTRY_FIELDS + 2, &entry->info, error))
        return false;
    return (entry->start <= entry->end && entry->start % JS_IA64_BUNDLE_SIZE == 0) ||
           js_fail(error, JS_CORRUPT, "entry %" PRIu64 " of the unwind table has a corrupt range", index);
}

bool js_ia64_table_search(js_ia64_memory *memory, const js_ia64_table *table, uint64_t address,
                          js_ia64_entry *entry, js_error *error) {
    uint64_t low = 0, high = js_ia64_table_size(table), low_start = 0, high_start = UINT64_MAX;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2, start;
        if (!read_field(memory, table, middle * ENTRY_FIELDS, &start, error))
            return false;
        if (start < low_start || start > high_start)
            return js_fail(error, JS_CORRUPT, "the unwind table is out of order at entry %" PRIu64, middle);
        if (start <= address) {
            low = middle + 1;
            low_start = start;
        } else {
            high = middle;
            high_start = start;
        }
    }
    if (low && !js_ia64_table_entry(memory, table, low - 1, entry, error))
        return false;
    if (!low || address >= entry->end)
        *entry = (js_ia64_entry){0};
    return true;
}

bool js_ia64_read_info(js_ia64_memory *memory, const js_ia64_table *table, const js_ia64_entry *entry,
                       js_buffer *buffer, js_ia64_info *info, js_error *error) {
    uint64_t header, address = entry->info + sizeof header;
    if (!js_ia64_memory_word(memory, JS_IA64_INFO, entry->info, &header, error))
        return false;
    unsigned version = header >> 48;
    size_t size = (uint32_t)header * field_size(table);
    if (version != INFO_VERSION)
        return js_fail(error, JS_CORRUPT, "the unwind information has version %u, not %d", version,
                       INFO_VERSION);
    if (size > JS_IA64_DESCRIPTORS_LIMIT)
        return js_fail(error, JS_LIMIT, "the unwind information has %zu bytes, and the limit is %d", size,
                       JS_IA64_DESCRIPTORS_LIMIT);
    info->flags = (uint16_t)(header >> 32);
    info->descriptors = (js_bytes){js_ia64_memory_at_hand(memory, JS_IA64_INFO, address, size), size};
    if (info->descriptors.data || !size)
        return true;
    js_buffer_truncate(buffer, 0);
    void *spare = js_buffer_extend(buffer, size);
    if (!spare)
        return js_fail_memory(error);
    info->descriptors.data = js_ia64_memory_fetch(memory, JS_IA64_INFO, address, size, spare, error);
    return info->descriptors.data;
}

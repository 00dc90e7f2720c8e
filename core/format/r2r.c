#include "format/r2r.h"

#include "format/r2r_signature.h"
#include "format/windows_unwind.h"

enum {
    HEADER_SIGNATURE = 0x525452, /* RTR */
    HEADER_PREFIX_SIZE = 8,      /* the signature and version, which a component's header lacks */
    CORE_HEADER_SIZE = 8,
    SECTION_ENTRY_SIZE = 12,
    SECTION_LIMIT = 1024,
    OLDEST_MAJOR = 9,  /* .NET 8 */
    NEWEST_MAJOR = 26, /* .NET 11 */
    MAJOR_OF_10 = 16,
    COMPONENT_ENTRY_SIZE = 16,
    FIRST_COMPONENT_MODULE = 2,
    IMPORT_SECTION_SIZE = 20,
    EXCEPTION_ENTRY_SIZE = 8,
    PERSONALITY_SIZE = 4,
};

static bool read_arch(js_r2r *r2r, js_error *error) {
    static const struct {
        uint16_t machine;
        js_gc_arch arch;
    } machines[] = {{0x8664, JS_GC_X64},
                    {0xaa64, JS_GC_ARM64},
                    {0x01c4, JS_GC_ARM32},
                    {0x5064, JS_GC_RISCV64},
                    {0x6264, JS_GC_LOONGARCH64}};
    /* The machine is mixed with a number for the system: Linux, Windows, Apple, FreeBSD, NetBSD, SunOS. */
    static const uint16_t systems[] = {0x7b79, 0, 0x4644, 0xadc4, 0x1993, 0x1992};
    enum { MACHINE_X86 = 0x14c };
    for (size_t system = 0; system < JS_COUNT(systems); system++) {
        unsigned machine = r2r->pe->machine ^ systems[system];
        if (machine == MACHINE_X86)
            return js_fail(error, JS_UNSUPPORTED, "ReadyToRun code for 32-bit x86 is not supported");
        for (size_t i = 0; i < JS_COUNT(machines); i++)
            if (machine == machines[i].machine) {
                r2r->arch = machines[i].arch;
                return true;
            }
    }
    return js_fail(error, JS_UNSUPPORTED, "its code is for the unknown machine %#x", r2r->pe->machine);
}

static unsigned gc_format_of(unsigned major, unsigned minor) {
    if (major == 9 && minor < 2)
        return 2;
    return major < 11 ? 3 : major < 21 ? 4 : 5;
}

/* It changed more than once during the previews of .NET 11. */
static js_clr_debug_format debug_format_of(unsigned major) {
    if (major <= MAJOR_OF_10)
        return major == MAJOR_OF_10 ? JS_CLR_DEBUG_10 : JS_CLR_DEBUG_8;
    return major == NEWEST_MAJOR ? JS_CLR_DEBUG_11 : JS_CLR_DEBUG_UNKNOWN;
}

static bool read_section_table(const js_pe *pe, uint32_t core_header, js_bytes *table, js_error *error) {
    js_bytes header;
    if (!js_pe_read(pe, (js_pe_range){core_header, CORE_HEADER_SIZE}, "the ReadyToRun header", &header,
                    error))
        return false;
    uint32_t count = js_le32(header.data + 4); /* after the flags */
    if (count > SECTION_LIMIT)
        return js_fail(error, JS_CORRUPT, "the ReadyToRun header claims %u sections", count);
    js_pe_range range = {core_header + CORE_HEADER_SIZE, count * SECTION_ENTRY_SIZE};
    return js_pe_read(pe, range, "the ReadyToRun section table", table, error);
}

static js_pe_range find_section(js_bytes table, js_r2r_section_type type) {
    for (size_t offset = 0; offset < table.size; offset += SECTION_ENTRY_SIZE)
        if (js_le32(table.data + offset) == type)
            return (js_pe_range){js_le32(table.data + offset + 4), js_le32(table.data + offset + 8)};
    return (js_pe_range){0};
}

js_pe_range js_r2r_section(const js_r2r *r2r, js_r2r_section_type type) {
    return find_section(r2r->sections, type);
}

static bool read_header(js_r2r *r2r, js_error *error) {
    uint32_t rva = r2r->pe->native_header.rva;
    js_bytes prefix;
    js_error failure;
    if (!rva && !js_pe_export(r2r->pe, "RTR_HEADER", &rva, &failure))
        return failure.status == JS_LIMIT ? js_fail_as(error, &failure)
                                          : js_fail(error, JS_NOT_FOUND,
                                                    "it has no ReadyToRun code; publish with "
                                                    "PublishReadyToRun=true, or look at a process "
                                                    "that runs it");
    if (!js_pe_read(r2r->pe, (js_pe_range){rva, HEADER_PREFIX_SIZE}, "the ReadyToRun header", &prefix, error))
        return false;
    if (js_le32(prefix.data) != HEADER_SIGNATURE)
        return js_fail(error, JS_NOT_FOUND, "its native code is not ReadyToRun");
    r2r->major = js_le16(prefix.data + 4);
    r2r->minor = js_le16(prefix.data + 6);
    r2r->debug_format = debug_format_of(r2r->major);
    r2r->gc_format = gc_format_of(r2r->major, r2r->minor);
    if (r2r->major < OLDEST_MAJOR || r2r->major > NEWEST_MAJOR)
        return js_fail(error, JS_UNSUPPORTED,
                       "it has ReadyToRun version %u.%u, and only %d to %d (.NET 8 to 11) are known",
                       r2r->major, r2r->minor, OLDEST_MAJOR, NEWEST_MAJOR);
    return read_section_table(r2r->pe, rva + HEADER_PREFIX_SIZE, &r2r->sections, error);
}

static bool check_not_component(const js_r2r *r2r, js_error *error) {
    js_bytes owner;
    if (!js_pe_read(r2r->pe, js_r2r_section(r2r, JS_R2R_OWNER), "the composite image's name", &owner, error))
        return false;
    return !owner.size || js_fail(error, JS_NOT_FOUND, "its code is in the composite image %.*s",
                                  (int)JS_MIN(owner.size, sizeof error->message), (const char *)owner.data);
}

bool js_r2r_open(js_r2r *r2r, const js_pe *pe, js_error *error) {
    *r2r = (js_r2r){.pe = pe};
    if (!read_header(r2r, error) || !check_not_component(r2r, error) || !read_arch(r2r, error))
        return false;
    if (js_r2r_section(r2r, JS_R2R_HOT_COLD_MAP).size)
        return js_fail(error, JS_UNSUPPORTED, "code that is split into hot and cold parts is not supported");
    r2r->is_composite = js_r2r_section(r2r, JS_R2R_COMPONENTS).size;
    js_pe_range functions = js_r2r_section(r2r, JS_R2R_FUNCTIONS);
    r2r->functions_rva = functions.rva;
    r2r->function_size = r2r->arch == JS_GC_X64 ? 12 : 8; /* only x64 stores the end */
    r2r->function_count = functions.size / r2r->function_size;
    return js_pe_view(pe, functions, "the table of functions", &r2r->functions, error);
}

static const uint8_t *function_entry(const js_r2r *r2r, uint32_t index, js_error *error) {
    js_bytes entry;
    if (js_bytes_slice(r2r->functions, (uint64_t)index * r2r->function_size, r2r->function_size, &entry))
        return js_lazy_fetch(r2r->pe->lazy, entry, error) ? entry.data : NULL;
    js_error_set(error, JS_CORRUPT, "the image has no function %u", index);
    return NULL;
}

static uint32_t code_rva(const js_r2r *r2r, const uint8_t *word) {
    uint32_t thumb_bit = r2r->arch == JS_GC_ARM32 ? 1 : 0;
    return js_le32(word) & ~thumb_bit;
}

bool js_r2r_function_start(const js_r2r *r2r, uint32_t index, uint32_t *rva, js_error *error) {
    const uint8_t *entry = function_entry(r2r, index, error);
    *rva = entry ? code_rva(r2r, entry) : 0;
    return entry;
}

/* From the first two words of a function's unwind data. All but x64 have the form that Windows gives Arm. */
static uint32_t unwind_size(js_gc_arch arch, const uint8_t *words) {
    enum { SINGLE_PACKED_EPILOG = 1 << 21 };
    if (arch == JS_GC_X64)
        return js_windows_unwind_size(words);
    uint32_t first = js_le32(words), second = js_le32(words + sizeof first);
    uint32_t counts = first >> (arch == JS_GC_ARM32 ? 23 : 22);
    uint32_t epilogs = counts ? counts & 0x1f : second & 0xffff;
    uint32_t code_words = counts ? counts >> 5 : second >> 16 & 0xff;
    return 4 * ((counts ? 1 : 2) + (first & SINGLE_PACKED_EPILOG ? 0 : epilogs) + code_words);
}

static bool read_extent(const js_r2r *r2r, js_r2r_body *body, js_error *error) {
    const uint8_t *entry = function_entry(r2r, body->function, error);
    if (!entry)
        return false;
    js_pe_range unwind = {js_le32(entry + r2r->function_size - 4), 8};
    js_bytes bytes;
    if (!js_pe_read(r2r->pe, unwind, "a method's unwind data", &bytes, error))
        return false;
    body->gc_info = unwind.rva + unwind_size(r2r->arch, bytes.data) + PERSONALITY_SIZE;
    js_pe_range gc_info = {body->gc_info, JS_GC_CODE_LENGTH_BYTES};
    return js_pe_read_some(r2r->pe, gc_info, "a method's GC info", &bytes, error) &&
           js_gc_code_length(bytes.data, bytes.size, r2r->gc_format, r2r->arch, &body->size, error);
}

bool js_r2r_body_at(const js_r2r *r2r, uint32_t function, js_r2r_body *body, js_error *error) {
    *body = (js_r2r_body){.function = function, .function_count = 1};
    js_bytes code;
    if (!js_r2r_function_start(r2r, function, &body->rva, error) || !read_extent(r2r, body, error) ||
        !js_pe_view(r2r->pe, (js_pe_range){body->rva, body->size}, "a method's code", &code, error))
        return false;
    for (uint32_t last = body->rva, next; function + body->function_count < r2r->function_count;
         last = next) {
        if (!js_r2r_function_start(r2r, function + body->function_count, &next, error))
            return false;
        if (next <= last)
            return js_fail(error, JS_CORRUPT, "the table of functions is out of order at RVA %#x", last);
        if (next - body->rva >= body->size)
            break;
        body->function_count++;
    }
    return true;
}

static bool open_reader(const js_r2r *r2r, js_pe_range section, js_native_reader *reader, js_error *error) {
    *reader = (js_native_reader){.lazy = r2r->pe->lazy, .error = error};
    return js_pe_view(r2r->pe, section, "a ReadyToRun section", &reader->cursor.bytes, error);
}

/* A missing section is an empty array. */
static bool open_array(const js_r2r *r2r, js_pe_range section, js_native_reader *reader,
                       js_native_array *array, js_error *error) {
    if (!open_reader(r2r, section, reader, error))
        return false;
    *array = section.size ? js_native_array_open(reader) : (js_native_array){0};
    return true;
}

bool js_r2r_debug_info(const js_r2r *r2r, uint32_t function, js_pe_range *range, js_error *error) {
    js_pe_range section = js_r2r_section(r2r, JS_R2R_DEBUG_INFO);
    js_native_reader reader;
    js_native_array array;
    if (!open_array(r2r, section, &reader, &array, error))
        return false;
    if (!js_native_array_seek(&reader, &array, function))
        return js_native_check(&reader, "the debug info") &&
               js_fail(error, JS_NOT_FOUND, "the image has no debug info for the method");
    /* Methods with equal data share it. */
    size_t entry = reader.cursor.offset;
    uint32_t distance_back = js_native_unsigned(&reader);
    if (distance_back)
        js_native_seek(&reader, entry - distance_back);
    *range = (js_pe_range){section.rva + reader.cursor.offset, js_cursor_remaining(&reader.cursor)};
    return js_native_check(&reader, "the debug info");
}

/* Nothing marks a funclet, but only a body can have debug info. */
static bool body_at_or_before(const js_r2r *r2r, uint32_t *function, js_error *error) {
    js_native_reader reader;
    js_native_array array;
    if (!open_array(r2r, js_r2r_section(r2r, JS_R2R_DEBUG_INFO), &reader, &array, error))
        return false;
    *function = JS_MIN(*function, array.count);
    while (*function && !js_native_array_seek(&reader, &array, *function))
        --*function;
    return js_native_check(&reader, "the debug info");
}

bool js_r2r_find_body(const js_r2r *r2r, uint32_t rva, js_r2r_body *body, js_error *error) {
    uint32_t low = 0, high = r2r->function_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2, start;
        if (!js_r2r_function_start(r2r, middle, &start, error))
            return false;
        if (start <= rva)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t function = low ? low - 1 : 0;
    if (!body_at_or_before(r2r, &function, error))
        return false;
    for (; function < low; function += body->function_count) {
        if (!js_r2r_body_at(r2r, function, body, error))
            return false;
        if (rva - body->rva < body->size)
            return true;
    }
    return js_fail(error, JS_NOT_FOUND, "no method has code at RVA %#x", rva);
}

bool js_r2r_clauses(const js_r2r *r2r, uint32_t body_rva, js_bytes *clauses, js_error *error) {
    js_bytes table;
    *clauses = (js_bytes){0};
    if (!js_pe_read(r2r->pe, js_r2r_section(r2r, JS_R2R_EXCEPTIONS), "the exception table", &table, error))
        return false;
    /* Each method's clauses end where the next one's start, and the last entry is there only for that. */
    size_t low = 0, high = JS_MAX(table.size / EXCEPTION_ENTRY_SIZE, 1) - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *entry = table.data + middle * EXCEPTION_ENTRY_SIZE;
        uint32_t start = code_rva(r2r, entry), first = js_le32(entry + 4);
        if (start == body_rva) {
            js_pe_range range = {first, js_le32(entry + EXCEPTION_ENTRY_SIZE + 4) - first};
            range.size -= range.size % JS_R2R_CLAUSE_SIZE;
            return js_pe_read(r2r->pe, range, "a method's exception clauses", clauses, error);
        }
        if (start < body_rva)
            low = middle + 1;
        else
            high = middle;
    }
    return true;
}

static void record_entry(const js_r2r *r2r, js_native_reader *reader, js_r2r_entry entry,
                         js_r2r_entry *entries) {
    /* The low bit says that the method has fixups, and then the next says where they are. */
    uint32_t value = js_native_unsigned(reader), function = value >> (value & 1 ? 2 : 1);
    reader->cursor.failed |= function >= r2r->function_count;
    if (!reader->cursor.failed && !entries[function].token)
        entries[function] = entry;
}

/* A section that is read to its end is fetched at once. */
static bool fetch_whole(js_native_reader *reader) {
    js_lazy_bytes *lazy = reader->lazy;
    reader->lazy = NULL;
    return js_lazy_fetch(lazy, reader->cursor.bytes, reader->error);
}

static bool read_method_entries(const js_r2r *r2r, js_pe_range section, uint32_t module,
                                js_r2r_entry *entries, js_error *error) {
    js_native_reader reader;
    js_native_array array;
    if (!open_array(r2r, section, &reader, &array, error) || !fetch_whole(&reader))
        return false;
    for (uint32_t index = 0; index < array.count && !reader.cursor.failed; index++)
        if (js_native_array_seek(&reader, &array, index))
            record_entry(r2r, &reader,
                         (js_r2r_entry){.module = module, .token = js_token(JS_TABLE_METHOD_DEF, index + 1)},
                         entries);
    return js_native_check(&reader, "the table of methods");
}

static bool read_instance_entries(const js_r2r *r2r, js_r2r_entry *entries, js_error *error) {
    js_pe_range section = js_r2r_section(r2r, JS_R2R_INSTANCE_ENTRIES);
    js_native_reader reader;
    if (!open_reader(r2r, section, &reader, error) || !fetch_whole(&reader))
        return false;
    if (!section.size)
        return true;
    size_t signature_bytes = 0;
    for (js_native_table table = js_native_table_open(&reader); js_native_table_next(&reader, &table);) {
        size_t start = reader.cursor.offset;
        js_r2r_method method = js_r2r_read_instance(&reader.cursor);
        /* Entries do not overlap, so this bounds the work. */
        signature_bytes += reader.cursor.offset - start;
        reader.cursor.failed |= signature_bytes > section.size;
        record_entry(r2r, &reader, (js_r2r_entry){method.module, method.token, section.rva + start}, entries);
    }
    return js_native_check(&reader, "the table of generic instances");
}

static bool read_component_entries(const js_r2r *r2r, js_r2r_entry *entries, js_error *error) {
    enum { CORE_HEADER_RVA = 8 };
    js_bytes components, sections;
    if (!js_pe_read(r2r->pe, js_r2r_section(r2r, JS_R2R_COMPONENTS), "the components", &components, error))
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < components.size / COMPONENT_ENTRY_SIZE; i++) {
        uint32_t header = js_le32(components.data + i * COMPONENT_ENTRY_SIZE + CORE_HEADER_RVA);
        if (!read_section_table(r2r->pe, header, &sections, error))
            return false;
        js_pe_range section = find_section(sections, JS_R2R_METHOD_ENTRIES);
        total += section.size + sections.size;
        if (total > r2r->pe->bytes.size)
            return js_fail(error, JS_CORRUPT, "the components' tables overlap");
        if (!read_method_entries(r2r, section, FIRST_COMPONENT_MODULE + i, entries, error))
            return false;
    }
    return true;
}

bool js_r2r_read_entries(const js_r2r *r2r, js_r2r_entry *entries, js_error *error) {
    return read_method_entries(r2r, js_r2r_section(r2r, JS_R2R_METHOD_ENTRIES), 0, entries, error) &&
           read_component_entries(r2r, entries, error) && read_instance_entries(r2r, entries, error);
}

bool js_r2r_cell_signature(const js_r2r *r2r, uint32_t rva, uint32_t *signature, js_error *error) {
    enum { CELLS_SIZE = 4, CELL_SIZE = 11, SIGNATURES = 12 };
    js_bytes sections, pointer;
    if (!js_pe_read(r2r->pe, js_r2r_section(r2r, JS_R2R_IMPORTS), "the import sections", &sections, error))
        return false;
    for (size_t i = 0; i < JS_MIN(sections.size / IMPORT_SECTION_SIZE, SECTION_LIMIT); i++) {
        const uint8_t *section = sections.data + i * IMPORT_SECTION_SIZE;
        uint32_t offset = rva - js_le32(section);
        uint32_t cell_size = section[CELL_SIZE] ? section[CELL_SIZE] : r2r->pe->is_64_bit ? 8 : 4;
        if (offset >= js_le32(section + CELLS_SIZE))
            continue;
        if (offset % cell_size || !js_le32(section + SIGNATURES))
            return js_fail(error, JS_CORRUPT, "the import cell at RVA %#x has no signature", rva);
        js_pe_range range = {js_le32(section + SIGNATURES) + offset / cell_size * 4, 4};
        if (!js_pe_read(r2r->pe, range, "the signatures of the import cells", &pointer, error))
            return false;
        *signature = js_le32(pointer.data);
        return true;
    }
    return js_fail(error, JS_NOT_FOUND, "RVA %#x is no import cell", rva);
}

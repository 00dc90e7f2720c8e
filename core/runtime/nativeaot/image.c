/* Finding the module and its header, and reading its data. */
#include "runtime/nativeaot/nativeaot.h"
#include "support/text.h"

enum { WORD = 8, HEADER_SIGNATURE = 0x525452 /* "RTR" */, HEADER_SIZE = 16, SECTION_LIMIT = 256 };
/* A section has a kind, and then flags, a start and an end, or from .NET 11 on a size and a start. */
enum { LONG_ROW = 24, SHORT_ROW = 16, ROW_START = 8, ROW_END = 16, ROWS_OF_POINTERS = 1 };

static const js_aot_version versions[] = {
    {8, 9, .gc_format = 2, .handle_kind_bits = 8, .optional_fields_flag = 1 << 24,
     .has_absolute_locations = true, .marks_records = true, .instance_code = 32, .next_thread = 88},
    {9, 10, .gc_format = 3, .handle_kind_bits = 8, .marks_records = true, .instance_code = 32,
     .next_thread = 88},
    {10, 16, .gc_format = 4, .handle_kind_bits = 7, .instance_code = 32, .next_thread = 96},
    {11, 26, .gc_format = 5, .handle_kind_bits = 7, .counts_packed_data = true,
     .has_static_thread_store = true, .instance_code = 24, .next_thread = 96},
};

static const uint32_t section_kinds[JS_AOT_SECTION_COUNT] = {
    [JS_AOT_TYPE_MANAGER] = 204, [JS_AOT_FROZEN_OBJECTS] = 206,  [JS_AOT_PACKED_DATA] = 207,
    [JS_AOT_TYPE_MAP] = 301,     [JS_AOT_INVOKE_MAP] = 306,      [JS_AOT_FIXUPS] = 308,
    [JS_AOT_METADATA] = 313,     [JS_AOT_STACK_TRACE_MAP] = 327, [JS_AOT_LINES] = 328,
    [JS_AOT_DOCUMENTS] = 329,
};

void js_aot_note(js_aot *aot, const js_error *failure) {
    js_target_note(aot->target, "%s: %s", js_path_base(aot->module->path), failure->message);
}

/* Relative relocations come first, in ascending order. */
static int compare_to_relocation(const void *key, const void *element) {
    const uint8_t *relocation = element;
    uint64_t kind = js_le64(relocation + offsetof(Elf64_Rela, r_info));
    bool is_relative = kind == R_X86_64_RELATIVE || kind == R_AARCH64_RELATIVE;
    return is_relative ? JS_COMPARE(*(const uint64_t *)key, js_le64(relocation)) : -1;
}

/* Some linkers leave a pointer's place empty, and write its target in the relocation alone. */
static uint64_t stored_pointer(const js_aot *aot, uint64_t address) {
    js_bytes bytes = js_module_bytes(&aot->image, address);
    uint64_t value = bytes.size >= WORD ? js_le64(bytes.data) : 0, place = address - aot->image.bias;
    size_t count = aot->relocations.size / sizeof(Elf64_Rela);
    const uint8_t *relocation = !value && count ? bsearch(&place, aot->relocations.data, count,
                                                          sizeof(Elf64_Rela), compare_to_relocation)
                                                : NULL;
    if (relocation)
        value = js_le64(relocation + offsetof(Elf64_Rela, r_addend));
    return value && !aot->is_relocated ? value + aot->image.bias : value;
}

typedef struct header {
    uint64_t address;
    unsigned major, minor, section_count, row_size;
} header;

static bool read_header(js_bytes bytes, size_t offset, header *found) {
    js_cursor cursor = js_cursor_at(bytes, offset);
    if (js_cursor_u32(&cursor) != HEADER_SIGNATURE)
        return false;
    found->major = js_cursor_u16(&cursor);
    found->minor = js_cursor_u16(&cursor);
    js_cursor_u32(&cursor); /* flags */
    found->section_count = js_cursor_u16(&cursor);
    found->row_size = js_cursor_u8(&cursor);
    bool has_pointers = js_cursor_u8(&cursor) == ROWS_OF_POINTERS;
    js_cursor_take(&cursor, (uint64_t)found->section_count * found->row_size);
    return has_pointers && !cursor.failed && found->section_count && found->section_count <= SECTION_LIMIT &&
           (found->row_size == LONG_ROW || found->row_size == SHORT_ROW);
}

/* A section points to it, but a module that was taken from memory has no sections. */
static bool find_header(const js_module_image *image, header *found) {
    for (size_t i = image->segment_count; i-- > 0;) {
        const js_image_segment *segment = &image->segments[i];
        for (size_t offset = -segment->start % WORD; segment->is_writable && offset < segment->stored.size;
             offset += WORD)
            if (read_header(segment->stored, offset, found)) {
                found->address = segment->start + offset;
                return true;
            }
    }
    return false;
}

static void read_sections(js_aot *aot, const header *found) {
    for (uint64_t i = 0; i < found->section_count; i++) {
        uint64_t address = found->address + HEADER_SIZE + i * found->row_size;
        js_cursor row = js_cursor_at(js_module_bytes(&aot->image, address), 0);
        uint32_t kind = js_cursor_u32(&row);
        uint64_t size = js_cursor_u32(&row), start = stored_pointer(aot, address + ROW_START);
        if (found->row_size == LONG_ROW)
            size = JS_MAX(stored_pointer(aot, address + ROW_END), start) - start;
        for (size_t section = 0; section < JS_AOT_SECTION_COUNT; section++)
            if (kind == section_kinds[section]) {
                aot->sections[section].start = start;
                aot->sections[section].size = size;
            }
    }
}

js_aot_blob js_aot_section_blob(const js_aot *aot, js_aot_section section) {
    js_aot_blob blob = {aot->sections[section].start,
                        js_module_bytes(&aot->image, aot->sections[section].start)};
    blob.bytes.size = JS_MIN(blob.bytes.size, aot->sections[section].size);
    return blob;
}

static void index_entries(js_aot *aot, js_aot_index *index) {
    index->is_built = true;
    js_error failure;
    js_aot_blob fixups = js_aot_section_blob(aot, JS_AOT_FIXUPS);
    js_bytes bytes = js_aot_section_blob(aot, index->section).bytes;
    js_native_reader reader = {.cursor = js_cursor_at(bytes, 0), .error = &failure};
    bool has_room = true;
    for (js_native_table table = js_native_table_open(&reader);
         has_room && js_native_table_next(&reader, &table);) {
        uint64_t address = js_aot_fixup(fixups, js_native_unsigned(&reader));
        has_room = js_map_put(&index->entries, address, (void *)(bytes.data + reader.cursor.offset)) ||
                   js_fail_memory(&failure);
    }
    if (!has_room || (bytes.size && !js_native_check(&reader, index->what)))
        js_aot_note(aot, &failure);
}

bool js_aot_find_entry(js_aot *aot, js_aot_index *index, uint64_t address, js_native_reader *entry) {
    if (!index->is_built)
        index_entries(aot, index);
    const uint8_t *found = js_map_get(&index->entries, address);
    if (!found)
        return false;
    js_bytes bytes = js_aot_section_blob(aot, index->section).bytes;
    *entry = (js_native_reader){.cursor = js_cursor_at(bytes, found - bytes.data)};
    return true;
}

static bool is_native_aot(js_target *target, const js_module *module, bool *has_file) {
    uint64_t address;
    GElf_Shdr section;
    *has_file = js_module_file(target, module, &address);
    if (*has_file)
        return js_module_section(target, module, "__managedcode", &section);
    return js_module_export(target, module, "DotNetRuntimeDebugHeader", &address) ||
           js_module_export(target, module, "DotNetRuntimeContractDescriptor", &address);
}

static bool open_image(js_aot *aot, js_error *error) {
    const char *name = js_path_base(aot->module->path);
    const js_cpu *cpu = js_target_cpu(aot->target);
    if (cpu != &js_cpu_x64 && cpu != &js_cpu_arm64)
        return js_fail(error, JS_UNSUPPORTED, "NativeAOT on %s is not supported", cpu->name);
    if (!js_module_image_open(aot->target, aot->module, &aot->image, error))
        return false;
    if (!aot->image.function_count)
        return js_fail(error, JS_UNSUPPORTED,
                       "%s has no table of its functions; if it holds only symbols, give the program itself",
                       name);
    header found;
    if (!find_header(&aot->image, &found))
        return js_fail(error, JS_UNSUPPORTED, "%s is NativeAOT code with no header that jitscope knows",
                       name);
    for (size_t i = 0; i < JS_COUNT(versions); i++)
        if (versions[i].header == found.major)
            aot->version = &versions[i];
    if (!aot->version)
        return js_fail(error, JS_UNSUPPORTED,
                       "%s has NativeAOT format %u.%u; jitscope reads those of .NET %u to %u", name,
                       found.major, found.minor, versions[0].dotnet, versions[JS_COUNT(versions) - 1].dotnet);
    GElf_Shdr relocations;
    if (js_module_section(aot->target, aot->module, ".rela.dyn", &relocations))
        js_bytes_slice(js_module_bytes(&aot->image, relocations.sh_addr), 0, relocations.sh_size,
                       &aot->relocations);
    read_sections(aot, &found);
    aot->types = (js_aot_index){.section = JS_AOT_TYPE_MAP, .what = "NativeAOT's table of types"};
    aot->lines = (js_aot_index){.section = JS_AOT_LINES, .what = "NativeAOT's table of lines"};
    aot->metadata =
        (js_aot_metadata){js_aot_section_blob(aot, JS_AOT_METADATA).bytes, aot->version->handle_kind_bits};
    return true;
}

bool js_aot_find_image(js_aot *aot, js_error *error) {
    for (size_t i = 0; (aot->module = js_module_by_index(aot->target, i)); i++) {
        bool has_file;
        if (is_native_aot(aot->target, aot->module, &has_file)) {
            aot->is_relocated = !has_file;
            return open_image(aot, error);
        }
    }
    return js_fail(error, JS_NOT_FOUND, "there is no NativeAOT code");
}

static void hydrate(js_aot *aot) {
    aot->has_hydrated = true;
    uint64_t start = aot->sections[JS_AOT_PACKED_DATA].start, size = aot->sections[JS_AOT_PACKED_DATA].size;
    js_aot_blob packed = {start, js_module_bytes(&aot->image, start)};
    js_cursor counts = js_cursor_at(packed.bytes, sizeof(int32_t));
    if (size && aot->version->counts_packed_data)
        size = js_cursor_u32(&counts);
    js_error failure;
    if (size && !js_aot_hydrate(packed, size, counts.offset, &aot->hydrated_start, &aot->hydrated, &failure))
        js_aot_note(aot, &failure);
}

js_bytes js_aot_initial_bytes(js_aot *aot, uint64_t address) {
    js_bytes stored = js_module_bytes(&aot->image, address);
    if (stored.size)
        return stored;
    if (!aot->has_hydrated)
        hydrate(aot);
    js_cursor cursor = js_cursor_at(js_buffer_bytes(&aot->hydrated), address - aot->hydrated_start);
    return js_cursor_take(&cursor, js_cursor_remaining(&cursor));
}

uint32_t js_aot_u32(js_aot *aot, uint64_t address) {
    if (!js_module_segment(&aot->image, address))
        return js_peek_u32(&(js_peek){.target = aot->target}, address);
    js_cursor cursor = js_cursor_at(js_aot_initial_bytes(aot, address), 0);
    return js_cursor_u32(&cursor);
}

uint64_t js_aot_pointer(js_aot *aot, uint64_t address) {
    if (js_module_bytes(&aot->image, address).size)
        return stored_pointer(aot, address);
    return js_aot_u32(aot, address) | (uint64_t)js_aot_u32(aot, address + sizeof(uint32_t)) << 32;
}

/* The runtime's tables for debuggers would say where, but a program can be built without them. */
uint64_t js_aot_find_variable(js_aot *aot, bool (*is_sought)(js_aot *aot, uint64_t address, uint64_t value)) {
    enum { SEARCH_LIMIT = 16 << 20 };
    js_peek peek = {.target = aot->target};
    for (size_t i = aot->image.segment_count; i-- > 0;) {
        const js_image_segment *segment = &aot->image.segments[i];
        uint64_t start = (segment->start + segment->stored.size + WORD - 1) / WORD * WORD;
        uint64_t end = JS_MIN(segment->start + segment->size, start + SEARCH_LIMIT);
        for (uint64_t address = start; address < end && !peek.failed; address += WORD) {
            uint64_t value = js_peek_u64(&peek, address);
            if (value && is_sought(aot, address, value))
                return address;
        }
    }
    return 0;
}
